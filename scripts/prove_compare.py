#!/usr/bin/env python3
"""Counts the false alarms of `metrikos compare`, and how often it catches a planted slowdown."""

import itertools
import json
import subprocess
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/openmp/bin/metrikos"
COMPARISONS = 20
SETTINGS = ["--set=distributions.variants=tuned,ceiling"]


def is_alarm(a: Path, b: Path) -> bool:
    status = subprocess.run([PROGRAM, "compare", a, b], stdout=subprocess.DEVNULL).returncode
    return [False, True][status]


def slowed(run: Path) -> Path:
    """A copy of a real run in which the kernels took a quarter longer."""
    results = json.loads((run / "results.json").read_text())
    for entry in results["benchmarks"]:
        entry["real_time"] *= 1.25 if entry["variant"] == "tuned" else 1
    (run / "slowed.json").write_text(json.dumps(results))
    return run / "slowed.json"


def main(folder: Path) -> None:
    runs = [folder / str(number) for number in range(COMPARISONS + 1)]
    for run in runs:
        subprocess.run([PROGRAM, "run", "--out", run, *SETTINGS], check=True, capture_output=True)
    pairs = list(itertools.pairwise(runs))
    false, caught = sum(is_alarm(a, b) for a, b in pairs), sum(is_alarm(a, slowed(b)) for a, b in pairs)
    print(f"Of {COMPARISONS} comparisons of consecutive runs of one build, {false} raised an alarm.")
    print(f"With a quarter added to the kernels' times in B, {caught} did.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
