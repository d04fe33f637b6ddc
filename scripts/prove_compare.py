#!/usr/bin/env python3
"""Counts the false alarms of `metrikos compare`, and how often it catches a planted slowdown."""

import itertools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/openmp/bin/metrikos"
COMPARISONS = 20
SETTINGS = ["--set=distributions.variants=tuned,ceiling"]


def is_alarm(a: Path, b: Path) -> bool:
    status = subprocess.run([PROGRAM, "compare", a, b], stdout=subprocess.DEVNULL).returncode
    return [False, True][status]


def slowed(runs: Path) -> Path:
    """A copy of real runs in which the kernels took a quarter longer."""
    copy = shutil.copytree(runs, runs.with_name(f"{runs.name}-slowed"))
    for file in copy.rglob("results.json"):
        results = json.loads(file.read_text())
        for entry in results["benchmarks"]:
            entry["real_time"] *= 1.25 if entry["variant"] == "tuned" else 1
        file.write_text(json.dumps(results))
    return copy


def row(folder: Path, runs: int) -> str:
    pairs = [(folder / f"a{number}", folder / f"b{number}") for number in range(COMPARISONS)]
    for pair, run in itertools.product(pairs, range(runs)):
        for side in pair:
            subprocess.run(
                [PROGRAM, "run", "--out", side / str(run), *SETTINGS], check=True, capture_output=True
            )
    false, caught = sum(is_alarm(a, b) for a, b in pairs), sum(is_alarm(a, slowed(b)) for a, b in pairs)
    return f"| {runs} | {false} of {COMPARISONS} | {caught} of {COMPARISONS} |"


def main(folder: Path) -> None:
    print(
        "| Alternating runs a side | Alarms between runs of one build | With a quarter added to B's kernel times |"
    )
    print("|---|---|---|")
    for runs in (1, 3):
        print(row(folder / str(runs), runs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
