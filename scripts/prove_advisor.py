#!/usr/bin/env python3
"""Prints the advisor's estimate beside the speed-up that each change achieves.

usage: scripts/prove_advisor.py [BUILD_FOLDER], after `scripts/build openmp all metrikos_advisor_pairs`
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROUNDS = 7
PAIRS = {
    "pow": "math-call",
    "log": "math-call",
    "exp": "math-call",
    "divide": "division",
    "modulo": "division",
    "sqrt": "square-root",
    "dot": "scalar-loop",
    "cubic": "scalar-loop",
    "allocate": "allocation",
    "atomic": "atomics",
    "imbalance": "waiting",
    "serial": "waiting",
}
LADDER = ["--set=suites=ladder", "--set=ladder.sizes=4000"]
VARIANTS = {
    "ladder, pow to d * d": (
        "math-call",
        "std::pow(x",
        [*LADDER, "--set=ladder.reaches=0.1", "--set=ladder.variants=pow"],
        "multiply",
    ),
    "ladder, atomics to scratch": (
        "atomics",
        "atomic_add(&counts",
        [*LADDER, "--set=ladder.reaches=1.75", "--set=ladder.variants=squared"],
        "scratch",
    ),
    "entropy, naive to tuned": (
        "math-call",
        "std::log",
        ["--set=distributions.metrics=entropy", "--set=distributions.variants=ceiling,naive"],
        "tuned",
    ),
}
"""The rule, text on the line to be named, the settings of the slow variant, and the variant after the change."""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def first_suggestion(program: Path, folder: Path, *command: str | Path) -> dict[str, Any]:
    output_of(program, "advise", "--json", folder / "advice.json", "--", *command)
    nothing = {"rule": "none", "file": __file__, "line": 1, "estimated_speedup": 1}
    return dict([*json.loads((folder / "advice.json").read_text())["suggestions"], nothing][0])


def achieved_by_pair(pairs: Path, name: str) -> float:
    seconds, results = [], []
    for version in ("before", "after"):
        start = time.perf_counter()
        results.append(float(output_of(pairs, name, version).split()[0]))
        seconds.append(time.perf_counter() - start)
    if not math.isclose(*results, rel_tol=1e-4):
        sys.exit(f"the two versions of {name} disagree: {results}")
    return seconds[0] / seconds[1]


def achieved_by_variant(program: Path, out: Path, settings: list[str], after: str) -> float:
    results = json.loads(
        output_of(
            program, "run", "--out", out, *settings[:-1], f"{settings[-1]},{after}", "--benchmark_format=json"
        )
    )
    times = {
        entry["variant"]: float(entry["real_time"])
        for entry in results["benchmarks"]
        if entry["run_type"] == "aggregate"
    }
    return times[settings[-1].replace("=", ",").split(",")[-1]] / times[after]


def one_round(build: Path, folder: Path, name: str) -> tuple[bool, float, float]:
    """Whether the first suggestion has the right line and cause, its estimate, and the speed-up achieved."""
    program, pairs = build / "bin/metrikos", build / "bin/metrikos_advisor_pairs"
    if name in PAIRS:
        rule, text = PAIRS[name], f"cause: {name}"
        advice = first_suggestion(program, folder, pairs, name, "before")
        achieved = achieved_by_pair(pairs, name)
    else:
        rule, text, settings, after = VARIANTS[name]
        advice = first_suggestion(program, folder, program, "run", "--out", folder / "advised", *settings)
        achieved = achieved_by_variant(program, folder / "timed", settings, after)
    line = Path(advice["file"]).read_text().splitlines()[advice["line"] - 1]
    return advice["rule"] == rule and text in line, advice["estimated_speedup"], achieved


def main(build: Path, folder: Path) -> None:
    errors, named = [], 0
    print("| Change | Cause | Rounds with the right line and cause | Estimated | Achieved | Error |")
    print("|---|---|--:|--:|--:|--:|")
    for name, rule in (PAIRS | {name: variant[0] for name, variant in VARIANTS.items()}).items():
        rounds = [one_round(build, Path(tempfile.mkdtemp(dir=folder)), name) for _ in range(ROUNDS)]
        right, estimates, speedups = zip(*rounds, strict=True)
        estimated, achieved = statistics.median(estimates), statistics.median(speedups)
        named += all(right)
        errors.append(abs(estimated / achieved - 1))
        print(
            f"| {name} | {rule} | {sum(right)} of {ROUNDS} | {estimated:.2f} | {achieved:.2f} | {errors[-1]:.1%} |",
            flush=True,
        )
    print(
        f"\nRight in every round in {named} of {len(errors)}. Median error {statistics.median(errors):.1%}, largest {max(errors):.0%}."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(
            Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "build/openmp",
            Path(temporary),
        )
