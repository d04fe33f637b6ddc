#!/usr/bin/env python3
"""Counts how often Kokkos's overhead, as the harness measures it, finds a planted 10%, and alarms on equal code."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/openmp/bin/metrikos_faulty"
RUNS = 20
MARGIN = 1.02
"""That of the table's `slower` and `faster`."""


def measure(planted: float) -> dict[str, float]:
    """Of twins that run one loop, where `portable` takes `planted` times as many steps."""
    settings = ["variants=portable,native", "steps=1e6", f"overhead={planted}"]
    with tempfile.TemporaryDirectory() as folder:
        command = [str(PROGRAM), "run", f"--out={folder}/run", *(f"--set=distributions.{s}" for s in settings)]
        subprocess.run(command, check=True, capture_output=True)
        entries = json.loads(Path(folder, "run/results.json").read_text())["benchmarks"]
    return dict(next(entry for entry in entries if "overhead" in entry))


def main() -> None:
    print("| Planted | Measured | Called slower | Called faster |\n|---|---|---|---|")
    for planted in (1, 1.1):
        cases = [measure(planted) for _ in range(RUNS)]
        ratios = [case["overhead"] for case in cases]
        slower = sum(case["overhead_low"] > MARGIN for case in cases)
        faster = sum(case["overhead_high"] < 1 / MARGIN for case in cases)
        measured = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"| {planted:.2f} | {measured} | {slower} of {RUNS} | {faster} of {RUNS} |")


if __name__ == "__main__":
    main()
