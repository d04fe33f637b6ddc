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
    output_of(program, "advise", "--force", "--json", folder / "advice.json", "--", *command)
    nothing = {"rule": "none", "file": __file__, "line": 1, "estimated_speedup": 1}
    return dict([*json.loads((folder / "advice.json").read_text())["suggestions"], nothing][0])


def achieved_by_pair(pairs: Path, name: str) -> float:
    ratios = []
    for _ in range(ROUNDS):
        seconds, results = [], []
        for version in ("before", "after"):
            start = time.perf_counter()
            results.append(float(output_of(pairs, name, version).split()[0]))
            seconds.append(time.perf_counter() - start)
        if not math.isclose(*results, rel_tol=1e-4):
            sys.exit(f"the two versions of {name} disagree: {results}")
        ratios.append(seconds[0] / seconds[1])
    return statistics.median(ratios)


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


def main(build: Path, folder: Path) -> None:
    program, pairs = build / "bin/metrikos", build / "bin/metrikos_advisor_pairs"
    errors, named = [], 0
    print(
        "| Change | First suggestion | Right line and cause | Estimated | Achieved | Error |\n|---|---|---|--:|--:|--:|"
    )
    for number, name in enumerate([*PAIRS, *VARIANTS]):
        if name in PAIRS:
            rule, text = PAIRS[name], f"cause: {name}"
            advice, achieved = (
                first_suggestion(program, folder, pairs, name, "before"),
                achieved_by_pair(pairs, name),
            )
        else:
            rule, text, settings, after = VARIANTS[name]
            advice = first_suggestion(
                program, folder, program, "run", "--out", folder / f"advised-{number}", *settings
            )
            achieved = achieved_by_variant(program, folder / f"timed-{number}", settings, after)
        right = (
            advice["rule"] == rule and text in Path(advice["file"]).read_text().splitlines()[advice["line"] - 1]
        )
        named += right
        errors.append(abs(advice["estimated_speedup"] / achieved - 1))
        print(
            f"| {name} | {advice['rule']} | {'yes' if right else 'no'} | {advice['estimated_speedup']:.2f} | {achieved:.2f} | {errors[-1]:.1%} |",
            flush=True,
        )
    print(
        f"\nRight in {named} of {len(errors)}. Median error {statistics.median(errors):.1%}, largest {max(errors):.0%}."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(
            Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "build/openmp",
            Path(temporary),
        )
