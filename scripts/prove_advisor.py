#!/usr/bin/env python3
"""Prints the advisor's estimate beside the speed-up that each change achieves, for the programs in suites/advisor.

usage: scripts/prove_advisor.py [BUILD_FOLDER], after `scripts/build`, with GCC and two idle cores
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from publishing import ROOT
from publishing.figures import Figure

SOURCES = ROOT / "suites/advisor"
ROUNDS = 5
PLAIN, NATIVE = "-O2", "-O3 -march=native"


class Program(NamedTuple):
    name: str
    about: str
    rule: str
    flags: str
    added: str = ""
    """The flags that the advice asks for."""


PROGRAMS = [
    Program("paths", "Shortest paths, column by column", "strided-access", PLAIN),
    Program("extremes", "Maxima down the columns of a table", "strided-access", NATIVE),
    Program("cooling", "One field of each cell", "strided-access", NATIVE),
    Program("quadrature", "Kokkos kernel on `LayoutLeft`", "strided-access", PLAIN),
    Program("edges", "Edges of a badly numbered mesh", "scattered-access", PLAIN),
    Program("join", "Join on unsorted keys", "scattered-access", NATIVE),
    Program("events", "Linked list", "scattered-access", PLAIN),
    Program("letters", "Adjacent counts of two threads", "false-sharing", PLAIN),
    Program("accounts", "Adjacent locks", "false-sharing", NATIVE),
    Program("wave", "Wave on a long line, then vectorised", "memory-bandwidth", PLAIN, "-march=native"),
    Program("correlation", "Correlation at each lag", "scalar-loop", NATIVE),
    Program("reaction", "Reaction with diffusion", "scalar-loop", PLAIN, "-march=native"),
    Program("likelihood", "Poisson likelihood", "math-call", NATIVE, "-ffast-math"),
    Program("density", "Kernel density", "math-call", PLAIN, "-march=native -ffast-math"),
    Program("turbines", "Cubes by `pow`", "math-call", PLAIN),
    Program("table", "Interpolation in a table", "division", PLAIN),
    Program("wells", "Nearest point", "square-root", NATIVE),
    Program("midpoint", "Stages of an integrator", "allocation", PLAIN),
    Program("walks", "Shared histogram", "atomics", PLAIN),
    Program("triangle", "Triangle split by rows", "waiting", PLAIN),
]


@dataclass
class Outcome:
    """The estimate is the first suggestion's, right or wrong, or 1 if there is none."""

    program: Program
    right: int
    estimates: Figure
    gains: Figure
    bound: bool

    @property
    def estimated(self) -> float:
        return self.estimates.median

    @property
    def achieved(self) -> float:
        return self.gains.median

    @property
    def error(self) -> float:
        return abs(self.estimated / self.achieved - 1)

    @property
    def factor(self) -> float:
        return max(self.estimated / self.achieved, self.achieved / self.estimated)


def output_of(*command: str | Path) -> str:
    threads = {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "false"}
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | threads
    ).stdout


def compiled(program: Program, after: bool, build: Path, folder: Path) -> Path:
    source = next(file for file in SOURCES.glob("*.cpp") if f"PROGRAM({program.name})" in file.read_text())
    flags = [*program.flags.split(), *(["-DAFTER=1", *program.added.split()] if after else [])]
    binary = folder / "".join([source.stem, *flags])
    if "Kokkos" in source.read_text():
        config = Path(
            re.findall(r"^Kokkos_DIR:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[0]
        )
        flags += [f"-I{config.parents[2]}/include", f"-L{config.parents[1]}", "-lkokkoscore", "-ldl"]
    if not binary.exists():
        output_of("g++", "-std=c++17", "-g", "-fopenmp", source, SOURCES / "main.cpp", *flags, "-o", binary)
    return binary


def first_suggestion(program: Program, before: Path, build: Path) -> dict[str, Any]:
    advice = before.with_name("advice.json")
    output_of(build / "bin/metrikos", "advise", "--force", "--json", advice, "--", before, program.name)
    nothing = {"rule": "none", "estimated_speedup": 1, "bound": False}
    return dict([*json.loads(advice.read_text())["suggestions"], nothing][0])


def is_right(program: Program, suggestion: dict[str, Any]) -> bool:
    if suggestion["rule"] != program.rule:
        return False
    return f"cause: {program.name}" in Path(suggestion["file"]).read_text().splitlines()[suggestion["line"] - 1]


def speedup(program: Program, before: Path, after: Path) -> float:
    seconds, results = [], []
    for binary in (before, after):
        start = time.perf_counter()
        results.append(float(output_of(binary, program.name)))
        seconds.append(time.perf_counter() - start)
    if not math.isclose(*results, rel_tol=1e-4):
        sys.exit(f"the two versions of {program.name} disagree: {results}")
    return seconds[0] / seconds[1]


def outcome_of(program: Program, build: Path, folder: Path) -> Outcome:
    before, after = (compiled(program, changed, build, folder) for changed in (False, True))
    rounds = [
        (first_suggestion(program, before, build), speedup(program, before, after)) for _ in range(ROUNDS)
    ]
    return Outcome(
        program,
        sum(is_right(program, advice) for advice, _ in rounds),
        Figure([advice["estimated_speedup"] for advice, _ in rounds]),
        Figure([achieved for _, achieved in rounds]),
        2 * sum(advice["bound"] for advice, _ in rounds) > ROUNDS,
    )


def summary(outcomes: list[Outcome]) -> str:
    patterns = [each for each in outcomes if each.program.rule.endswith(("-access", "-sharing"))]
    others = [each for each in outcomes if each not in patterns]
    empty = sum(each.estimated > 1.3 and each.achieved < 1.05 for each in outcomes)
    return "\n".join(
        [
            f"- The right line and cause came first in most rounds for {sum(2 * each.right > ROUNDS for each in outcomes)} of {len(outcomes)} programs.",
            f"- The advice promised over 30% but gained under 5% for {empty} of them.",
            f"- For access patterns and false sharing, {sum(each.factor <= 2 for each in patterns)} of {len(patterns)} estimates are within a factor of 2. "
            f"The worst is off by a factor of {max(each.factor for each in patterns):.1f}.",
            f"- For the other programs the median error is {statistics.median(each.error for each in others):.0%}, and the largest {max(each.error for each in others):.0%}. "
            f"Over all programs the median is {statistics.median(each.error for each in outcomes):.0%}.",
        ]
    )


def main(build: Path, folder: Path) -> None:
    print("| Program | Cause | Rounds with the right line and cause first | Estimated | Achieved | Error |")
    print("|---|---|--:|--:|--:|--:|")
    outcomes = []
    for program in PROGRAMS:
        own = outcome_of(program, build, folder)
        outcomes.append(own)
        estimate = f"{'at most ' if own.bound else ''}{own.estimates.text()}"
        print(
            f"| {program.about} | `{program.rule}` | {own.right} of {ROUNDS} | {estimate} | {own.gains.text()} | {own.estimated / own.achieved - 1:+.0%} |",
            flush=True,
        )
    print("\n" + summary(outcomes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/openmp", Path(temporary))
