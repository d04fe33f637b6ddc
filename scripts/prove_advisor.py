#!/usr/bin/env python3
"""Prints the advisor's range beside the speed-up that each change achieves, for the programs in suites/advisor.

Run it after `scripts/build`, with GCC and two idle cores.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from publishing import ROOT
from publishing.figures import Figure

SOURCES = ROOT / "suites/advisor"
PLAIN, NATIVE = "-O2", "-O3 -march=native"


class Program(NamedTuple):
    name: str
    about: str
    rule: str
    flags: str
    added: str = ""
    """The flags that the advice asks for."""


PROGRAMS = [
    Program("descent", "Preconditioned solver", "loop-fusion", PLAIN),
    Program("sound", "Stencil with halos", "strided-access", PLAIN),
    Program("eliminate", "Gaussian elimination", "strided-access", PLAIN),
    Program("glow", "Radiation in a slab", "math-call", NATIVE),
    Program("volumes", "Finite volumes", "scattered-access", NATIVE),
    Program("shelf", "Water columns", "waiting", PLAIN),
    Program("melt", "Molecular dynamics", "scattered-access", PLAIN),
    Program("buckets", "Bucket sort", "division", PLAIN),
    Program("neutrons", "Neutron transport", "allocation", PLAIN),
    Program("thermostat", "Gas with a histogram", "atomics", NATIVE),
    Program("droplets", "Smoothed particles", "scalar-loop", PLAIN, "-march=native"),
    Program("photons", "Photon tallies", "false-sharing", PLAIN),
    Program("plankton", "Plankton, Kokkos", "loop-fusion", PLAIN),
    Program("neurons", "Neurons, Kokkos", "launch-overhead", PLAIN),
    Program("moments", "`pow` beside a chain", "math-call", PLAIN),
    Program("census", "Atomic beside a chain", "atomics", PLAIN),
    Program("spectrum", "Cosine transform", "math-call", NATIVE, "-ffast-math"),
    Program("stars", "Wide records", "strided-access", PLAIN),
    Program("probes", "Points in a circle", "square-root", PLAIN),
    Program("mixer", "Stream, then vectorised", "memory-bandwidth", PLAIN, "-march=native"),
]


class Advice(NamedTuple):
    """The first suggestion of one run, right or wrong, and the range for the change that the program makes."""

    rule: str = "none"
    line: int = 0
    is_right: bool = False
    has_range: bool = False
    """Without one, the advisor expects a gain of under 5%."""
    low: float = 1 / 1.05
    middle: float = 1
    high: float = 1.05
    bound: bool = False


@dataclass
class Outcome:
    program: Program
    advice: list[Advice]
    gains: Figure

    def count(self, holds: Callable[[Advice, float], bool]) -> int:
        """The runs whose advice has a property, given the achieved gain."""
        return sum(holds(each, self.gains.median) for each in self.advice)

    @property
    def steady(self) -> int:
        return Counter((each.rule, each.line) for each in self.advice).most_common(1)[0][1]

    def row(self) -> str:
        low, middle, high = (
            statistics.median(getattr(each, end) for each in self.advice) for end in ("low", "middle", "high")
        )
        bound = "at most " if 2 * self.count(is_bound) > len(self.advice) else ""
        counts = (self.count(is_right), self.steady, self.count(is_inside))
        cells = [
            self.program.about,
            f"`{self.program.rule}`",
            f"{middle:#.3g} ({low:#.3g} to {bound}{high:#.3g})",
            self.gains.text(),
        ]
        return f"| {' | '.join([*cells, *map(str, counts)])} |"


def is_right(advice: Advice, gain: float) -> bool:
    """Silence is right where the change gains under 10%."""
    return advice.is_right or (advice.rule == "none" and gain < 1.1)


def is_bound(advice: Advice, _gain: float) -> bool:
    return advice.bound


def is_inside(advice: Advice, gain: float) -> bool:
    return advice.low <= gain <= advice.high


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compiled(program: Program, after: bool, build: Path, folder: Path) -> Path:
    source = next(file for file in SOURCES.glob("*.cpp") if f"PROGRAM({program.name})" in file.read_text())
    flags = [*program.flags.split(), *(["-DAFTER=1", *program.added.split()] if after else [])]
    binary = folder / "".join([source.stem, *flags])
    if "Kokkos" in source.read_text():
        config = Path(
            re.findall(r"^Kokkos_DIR:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[0]
        )
        flags += [f"-I{config.parents[2]}/include", f"-L{config.parents[1]}", "-lkokkoscore", "-ldl"]
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        output_of("g++", "-std=c++17", "-g", "-fopenmp", source, SOURCES / "main.cpp", *flags, "-o", binary)
    return binary


def first_advice(program: Program, before: Path, build: Path) -> Advice:
    file = before.with_name("advice.json")
    output_of(build / "bin/metrikos", "advise", "--force", "--json", file, "--", before, program.name)
    suggestions = json.loads(file.read_text())["suggestions"]
    if not suggestions:
        return Advice()

    def is_the_change(own: dict[str, Any]) -> bool:
        text = Path(own["file"]).read_text().splitlines()[own["line"] - 1]
        return own["rule"] == program.rule and f"cause: {program.name}" in text

    first = Advice(suggestions[0]["rule"], suggestions[0]["line"], is_the_change(suggestions[0]))
    for own in filter(is_the_change, suggestions):
        low, middle, high = (own[f"estimated_speedup{end}"] for end in ("_low", "", "_high"))
        return first._replace(has_range=True, low=low, middle=middle, high=high, bound=own["bound"])
    return first


def speedup(program: Program, before: Path, after: Path) -> float:
    seconds, results = [], []
    for binary in (before, after):
        start = time.perf_counter()
        results.append(float(output_of(binary, program.name)))
        seconds.append(time.perf_counter() - start)
    if not math.isclose(*results, rel_tol=1e-4):
        sys.exit(f"the two versions of {program.name} disagree: {results}")
    return seconds[0] / seconds[1]


def summary(outcomes: list[Outcome], runs: int) -> str:
    def total(holds: Callable[[Advice, float], bool]) -> int:
        return sum(each.count(holds) for each in outcomes)

    advised = total(lambda advice, _: advice.has_range)
    inside = total(lambda advice, gain: advice.has_range and is_inside(advice, gain))
    missed = total(lambda advice, gain: not advice.has_range and gain > 1.3)
    widest = max(advice.high / advice.low for each in outcomes for advice in each.advice)
    right = sum(2 * each.count(is_right) > runs for each in outcomes)
    steady = sum(each.steady >= 0.9 * runs for each in outcomes)
    empty = total(lambda advice, gain: advice.middle > 1.3 and gain < 1.1)
    exceeded = total(lambda advice, gain: advice.bound and gain > advice.high)
    return f"""\
- The right line and cause came first in most runs for {right} of {len(outcomes)} programs.
- The first advice was the same in 9 runs of 10, or more, for {steady} of them.
- The gain was inside {inside} of {advised} ranges. The ends of the widest are a factor of {widest:.2f} apart.
- {empty} estimates were over 30% where under 10% was gained, and {exceeded} of {total(is_bound)} "at most" were exceeded.
- {runs * len(outcomes) - advised} runs did not suggest the change, {missed} of them where over 30% was gained."""


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=ROOT / "build/openmp")
    parser.add_argument("--runs", type=int, default=10, help="of the advisor, on each program")
    parser.add_argument("--timings", type=int, default=3, help="of each program, before and after its change")
    parser.add_argument("--threads", default="2")
    parser.add_argument("--only", nargs="+", choices=[each.name for each in PROGRAMS], metavar="PROGRAM")
    parser.add_argument("--keep", type=Path, default=folder, help="a folder whose compiled programs are reused")
    options = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": options.threads, "OMP_PROC_BIND": "false"}
    options.keep.mkdir(parents=True, exist_ok=True)
    print(f"| Program | Cause | Estimated | Achieved | Right, of {options.runs} runs | Same | Inside |")
    print("|---|---|--:|--:|--:|--:|--:|")
    outcomes = []
    for program in PROGRAMS:
        if options.only and program.name not in options.only:
            continue
        before, after = (
            compiled(program, changed, options.build, options.keep.resolve()) for changed in (False, True)
        )
        advice = [first_advice(program, before, options.build) for _ in range(options.runs)]
        gains = Figure([speedup(program, before, after) for _ in range(options.timings)])
        outcomes.append(Outcome(program, advice, gains))
        print(outcomes[-1].row(), flush=True)
    print("\n" + summary(outcomes, options.runs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
