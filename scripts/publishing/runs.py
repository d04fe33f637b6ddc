"""Making the reference runs, and storing them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from metrikos.tools.schema import Round
from publishing import PROGRAM, REFERENCE, ROOT

REPEATS = 5
"""How often each of the LAYOUTS is run, since they cannot take turns within one process."""
PROOFS = ("advisor", "compare", "overhead")
"""Each is a table that scripts/prove_NAME.py prints."""


@dataclass
class Plan:
    settings: str
    """The KEY=VALUE words of `metrikos run --set`."""
    ranks: int = 1
    threads: int = 2


_ARRAYS = "distributions.variants=cold,cold-ceiling,libmvec,numba,numkong"
_STRINGS = "suites=strings strings.variants=tuned,rapidfuzz"
_POINTS = "suites=points points.variants=tuned,corrfunc points.bins=log:0.2:24:14"
_EVERY_FAMILY = "suites=distributions,strings,points strings.data=dictionary strings.outputs=matrix"
_TWINS = "variants=tuned,portable,native"
_PLATFORM = (
    f"{_EVERY_FAMILY} distributions.{_TWINS},naive strings.{_TWINS},naive strings.sizes=1024 points.{_TWINS} "
    "points.sizes=5e4"
)
PLANS = {
    "default": Plan(""),
    "twins": Plan(
        f"{_PLATFORM} suites=distributions,strings,points,machine machine.tests=launch distributions.sizes=1e3,1e7"
    ),
    "twins-avx2": Plan(f"{_PLATFORM} isa=avx2"),
    "twins-scalar": Plan(f"{_PLATFORM} isa=scalar"),
    "divergences": Plan(f"{_ARRAYS},numpy distributions.metrics=cross-entropy,js,hellinger,alpha,renyi"),
    "f32": Plan(f"{_ARRAYS} distributions.metrics=entropy,kl,js,hellinger distributions.precisions=f32"),
    "hard-data": Plan(
        f"{_ARRAYS} distributions.metrics=kl,js distributions.data=half-zeros,counts,similar,infinite"
    ),
    "small": Plan("distributions.sizes=1e3,1e5 distributions.variants=python,scipy,numpy,numba,numkong"),
    "matrices": Plan("suites=matrices matrices.metrics=kl matrices.variants=tuned,scipy,numpy,numkong"),
    "words": Plan(f"{_STRINGS} strings.metrics=jaro,levenshtein strings.data=dictionary"),
    "names": Plan(
        f"{_STRINGS} strings.metrics=jaro-winkler,levenshtein,indel strings.data=names strings.blocks=20 "
        "strings.outputs=matrix,threshold,top-k,blocks,aligned,query"
    ),
    "addresses": Plan(f"{_STRINGS} strings.metrics=jaro,levenshtein strings.data=addresses strings.sizes=1024"),
    "paragraphs": Plan(
        f"{_STRINGS} strings.metrics=jaro,levenshtein,osa strings.inputs=paragraphs.txt strings.outputs=matrix"
    ),
    "people": Plan(
        f"{_STRINGS} strings.metrics=jaro-winkler,levenshtein strings.data=people strings.sizes=16384 "
        "strings.outputs=threshold"
    ),
    "joins": Plan(
        "suites=strings strings.variants=python,symscan,polars-ds strings.metrics=levenshtein strings.data=people "
        "strings.sizes=1e5 strings.outputs=within-1,within-2"
    ),
    "million": Plan(
        "suites=strings strings.variants=python,symscan,polars-ds strings.metrics=levenshtein strings.data=people "
        "strings.sizes=1e6 strings.outputs=within-1,columns"
    ),
    "binnings": Plan(f"{_POINTS} points.binnings=plain,weighted,s-mu,rp-pi,survey-s-mu,survey-rp-pi"),
    "mr19": Plan(f"{_POINTS} points.inputs=mr19.npy points.box=420"),
    "lattice": Plan(f"{_POINTS} points.data=lattice points.binnings=rp-pi"),
    "advice": Plan(
        "suites=logarithms,ladder logarithms.functions=log logarithms.sizes=4e6 ladder.sizes=4000 max_time=1"
    ),
    "avx2": Plan(f"{_ARRAYS} {_STRINGS} {_POINTS} {_EVERY_FAMILY} isa=avx2"),
}
_SCALING = (
    f"{_EVERY_FAMILY} distributions.variants=cold strings.variants=tuned strings.sizes=8192 points.variants=tuned "
    "max_time=0.5"
)
LAYOUTS = {
    "one-core": Plan(_SCALING, threads=1),
    "two-threads": Plan(_SCALING),
    "two-ranks": Plan(_SCALING, ranks=2, threads=1),
}
SIMULATIONS = (
    "distributions --ranks 8 --repetitions 51",
    "distributions --ranks 256,1024 --repetitions 7",
    "points --ranks 8 --repetitions 51",
    "points --ranks 256,1024 --repetitions 3",
    "points --data clustered --ranks 8 --repetitions 11",
    "points --data clustered --ranks 256 --repetitions 3",
    "strings --ranks 8,256 --size 200000 --scaling strong --repetitions 5",
)
"""The arguments of scripts/simulate."""
NAMES = (*PLANS, "layouts", "simulated", *PROOFS)
_ROUND_KEYS = ("name", *sorted(Round.__required_keys__), "iterations", "time_unit")


def store(made: Path, folder: Path) -> None:
    """Keeps a run's results.json, an entry a line. A round keeps its time; its median has the other fields."""
    results = json.loads((made / "results.json").read_text())
    entries = [
        {key: entry[key] for key in _ROUND_KEYS}
        if entry["verified"] and entry["run_type"] == "iteration"
        else entry
        for entry in results["benchmarks"]
    ]
    text = json.dumps(results | {"benchmarks": entries}, separators=(",", ":"))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(text.replace('{"name":', '\n{"name":') + "\n")


def _write_inputs(folder: Path) -> None:
    from Corrfunc.io import read_catalog

    rng = np.random.default_rng(1)
    np.save(folder / "mr19.npy", np.column_stack(read_catalog()))
    words = Path("/usr/share/dict/american-english").read_text().split()
    (folder / "paragraphs.txt").write_text("".join(" ".join(rng.choice(words, 30)) + "\n" for _ in range(384)))


def _run(plan: Plan, work: Path, folder: Path) -> None:
    print(f"metrikos: measuring {folder.relative_to(REFERENCE)}", flush=True)
    launcher = ["mpirun", "--bind-to", "none", "-n", str(plan.ranks)] if plan.ranks > 1 else []
    command = [
        *launcher,
        str(PROGRAM),
        "run",
        "--out=run",
        *(["--set=generate_in=memory"] if plan.settings else []),
        *(f"--set={word}" for word in plan.settings.split()),
    ]
    environment = os.environ | {"OMP_NUM_THREADS": str(plan.threads)}
    done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1):  # 1 is a wrong value, which the tables show
        raise SystemExit(done.stderr)
    store(work / "run", folder)
    shutil.rmtree(work / "run")


def simulate(line: str) -> None:
    with tempfile.TemporaryDirectory() as work:
        subprocess.run([ROOT / "scripts/simulate", *line.split(), "--out", work], check=True)
        for made in Path(work).iterdir():
            store(made, REFERENCE / "simulated" / made.name)


def measure(names: list[str]) -> None:
    """The layouts take turns, so that each sees the machine's drift."""
    with tempfile.TemporaryDirectory() as work:
        if PLANS.keys() & names:
            _write_inputs(Path(work))
        for name in (name for name in names if name in PLANS):
            _run(PLANS[name], Path(work), REFERENCE / name)
        for repeat in range(1, REPEATS + 1) if "layouts" in names else ():
            for name, plan in LAYOUTS.items():
                _run(plan, Path(work), REFERENCE / name / f"{name}-{repeat}")
    for line in SIMULATIONS if "simulated" in names else ():
        simulate(line)
    for name in set(names) & set(PROOFS):
        (REFERENCE / f"{name}.md").write_bytes(
            subprocess.check_output([sys.executable, ROOT / f"scripts/prove_{name}.py"])
        )
