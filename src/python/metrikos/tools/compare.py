"""Which cases changed between two sets of results."""

import argparse
import math
import statistics
from dataclasses import dataclass

from metrikos.tools import UsageError
from metrikos.tools.results import Run, load
from metrikos.tools.table import Table, rounded

_Z = statistics.NormalDist().inv_cdf(0.995)
_CONTEXT = [
    "commit",
    "compiler",
    "flags",
    "kokkos",
    "mpi",
    "hdf5",
    "backend",
    "isa",
    "cpu",
    "gpu",
    "hosts",
    "ranks",
    "threads",
    "binding",
    "warnings",
    "complete",
]


@dataclass
class Ratio:
    value: float
    low: float
    high: float


def ratio_of(a: list[float], b: list[float]) -> Ratio:
    """B over A by Hodges and Lehmann, with the 99% interval of the rank-sum test. Neither minds an outlier."""
    ratios = sorted(y / x for x in a for y in b)
    outside = math.floor(len(ratios) / 2 - _Z * math.sqrt(len(ratios) * (len(a) + len(b) + 1) / 12))
    return Ratio(
        statistics.median(ratios), *((ratios[outside], ratios[-1 - outside]) if outside >= 0 else (0, math.inf))
    )


def verdict_of(ratio: Ratio, limit: float, drift: float = 1) -> str:
    """`drift` is the ratio of the read ceiling. A change that it would explain is the machine's, not the code's."""
    above, below = max(drift, 1), min(drift, 1)
    if ratio.low > above and ratio.value > above * limit:
        return "slower"
    if ratio.high < below and ratio.value < below / limit:
        return "faster"
    return "same" if 1 / limit <= ratio.low and ratio.high <= limit else "too noisy"


def _times(runs: list[Run], labelled: bool) -> dict[str, list[float]]:
    """The rounds of each case, pooled over runs; none for a wrong value."""
    times: dict[str, list[float]] = {}
    for run in runs:
        place = f" [{run.point.get('build', run.context['backend'])}, {run.layout}]" if labelled else ""
        for case in run.cases:
            times.setdefault(case["run_name"] + place, []).extend(case["times"])
        for case in run.failed:
            times.setdefault(case["run_name"] + place, [])
    return times


def _drift(name: str, a: dict[str, list[float]], b: dict[str, list[float]]) -> float:
    suite, metric, _, rest = name.split("/", 3)
    ceiling = f"{suite}/{metric}/ceiling/{rest}"
    return ratio_of(a[ceiling], b[ceiling]).value if a.get(ceiling) and b.get(ceiling) else 1


def _differences(a: list[Run], b: list[Run]) -> Table:
    table = Table(["Differs", "A", "B"])
    for key in _CONTEXT:
        left, right = (" | ".join(sorted({str(run.context[key]) for run in runs})) for runs in (a, b))
        if left != right:
            table.rows.append([key, left, right])
    for suite in sorted(set(a[0].context["config"]["suites"]) & set(b[0].context["config"]["suites"])):
        first, second = a[0].context["config"][suite], b[0].context["config"][suite]
        table.rows += [
            [f"{suite}.{key}", str(first[key]), str(second.get(key))]
            for key in first
            if first[key] != second.get(key)
        ]
    return table


def main(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.threshold < math.inf:
        raise UsageError("the threshold is a percentage of at least 0")
    sides = load(arguments.a), load(arguments.b)
    labelled = any(
        len({(run.point.get("build"), run.platform, run.layout) for run in runs}) > 1 for runs in sides
    )
    a, b = (_times(runs, labelled) for runs in sides)
    if not a.keys() & b.keys():
        raise UsageError(f"{arguments.a} and {arguments.b} have no case in common")
    table = Table(["Case", "A", "B", "B/A", "99% interval", "Verdict"])
    for name in a | b:
        times = [rounded(statistics.median(side[name]), " ms") if side.get(name) else "" for side in (a, b)]
        if name in b and not b[name]:
            cells = ["", "", "wrong value in B"]
        elif name not in a or name not in b:
            cells = ["", "", f"only in {'A' if name in a else 'B'}"]
        elif not a[name]:
            cells = ["", "", "wrong value in A"]
        else:
            ratio = ratio_of(a[name], b[name])
            verdict = verdict_of(ratio, 1 + arguments.threshold / 100, _drift(name, a, b))
            interval = f"{ratio.low:.2f} to {ratio.high:.2f}" if ratio.low > 0 else "too few rounds"
            cells = [f"{ratio.value:.2f}", interval, "the machine's drift" if "/ceiling/" in name else verdict]
        table.rows.append([name, *times, *cells])
    differences = _differences(*sides)
    print(
        differences.text() if differences.rows else "The two contexts are the same.\n",
        table.text(),
        sep="\n",
        end="",
    )
    verdicts = {row[-1] for row in table.rows}
    if "too noisy" in verdicts:
        print(
            f"\nToo noisy: a change of {arguments.threshold:g}% is neither shown nor ruled out, or the read ceiling moved with it.\n"
            "Run both again on an idle, exclusive node, with --set repetitions=21."
        )
    return 1 if verdicts & {"slower", "wrong value in B"} else 0
