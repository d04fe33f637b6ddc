#!/usr/bin/env python3
"""Counts the false alarms of `metrikos compare`, and how often it catches a planted slowdown."""

import json
import subprocess
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/openmp/bin/metrikos"
COMPARISONS = 20
RUNS_A_SIDE = (1, 3)
SETTINGS = ["--set=distributions.variants=tuned,ceiling", "--set=repetitions=7", "--set=generate_in=memory"]


def gather(side: Path, runs: list[Path], factor: float) -> Path:
    """Copies of real runs, in which the kernels took `factor` times as long."""
    for run in runs:
        results = json.loads((run / "results.json").read_text())
        for entry in results["benchmarks"]:
            entry["real_time"] *= factor if entry["variant"] == "tuned" else 1
        (side / run.name).mkdir(parents=True)
        (side / run.name / "results.json").write_text(json.dumps(results))
    return side


def is_alarm(runs: list[Path], factor: float) -> bool:
    """Alternate runs are A and B."""
    with tempfile.TemporaryDirectory() as folder:
        a, b = gather(Path(folder, "a"), runs[0::2], 1), gather(Path(folder, "b"), runs[1::2], factor)
        return [False, True][subprocess.run([PROGRAM, "compare", a, b], stdout=subprocess.DEVNULL).returncode]


def print_table(runs: list[Path]) -> None:
    print("| Runs a side | Alarms with no change | With a quarter added to B's kernel times |\n|---|---|---|")
    for count in RUNS_A_SIDE:
        windows = [runs[2 * k : 2 * (k + count)] for k in range(COMPARISONS)]
        false, caught = (sum(is_alarm(window, factor) for window in windows) for factor in (1, 1.25))
        print(f"| {count} | {false} of {COMPARISONS} | {caught} of {COMPARISONS} |")


def main(folder: Path) -> None:
    runs = [folder / str(number) for number in range(2 * (COMPARISONS + max(RUNS_A_SIDE) - 1))]
    for run in runs:
        subprocess.run([PROGRAM, "run", "--out", run, *SETTINGS], check=True, capture_output=True)
    print_table(runs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
