"""The figures of a case that sections draw."""

import statistics
from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.results import Entry, Run, marks

Pair = tuple[Run, Entry]
MARKS = "Noisy: unsure by over 20%. Busy: other work took CPU time during the rounds. Do not quote those."
_MOST_ROWS = 14


def median_case(cases: list[Entry]) -> Entry:
    """Of the runs of one case, that with the median time."""
    return sorted(cases, key=lambda case: case["real_time"])[(len(cases) - 1) // 2]


def quartiles(case: Entry) -> tuple[float, float]:
    low, _, high = statistics.quantiles(
        case["times"] * (1 if len(case["times"]) > 1 else 2), method="inclusive"
    )
    return low, high


def time_errors(cases: list[Entry]) -> list[list[float]]:
    return [[abs(case["real_time"] - quartiles(case)[side]) for case in cases] for side in (0, 1)]


def rate_errors(cases: list[Entry], rates: list[float]) -> list[list[float]]:
    """For values that are inversely proportional to the time."""
    return [
        [
            abs(rate * (case["real_time"] / quartiles(case)[side] - 1))
            for case, rate in zip(cases, rates, strict=True)
        ]
        for side in (1, 0)
    ]


def throughput(case: Entry) -> tuple[float, str]:
    """The rate by which a case is judged, and its unit."""
    items = "pairs" if case["suite"] in ("strings", "points", "ladder") else "items"
    for key, scale, unit in (
        ("bytes_per_second", 1e9, "GB/s"),
        ("operations_per_second", 1e9, "GFLOP/s"),
        ("items_per_second", 1e6, f"million {items}/s"),
    ):
        if case[key] and (key != "operations_per_second" or case["suite"] == "machine"):
            return case[key] / scale, unit
    return 1e3 / case["real_time"], "calls/s"


def note(*cases: Entry) -> str:
    """The marks of a figure that comes from these cases."""
    return ", ".join(dict.fromkeys(mark for case in cases for mark in marks(case)))


def by_family(pairs: list[Pair]) -> Iterator[tuple[str, list[Pair]]]:
    """The cases that may share an axis, with their name: a suite's or, if those are many, a metric's."""
    for suite, group in grouped(pairs, lambda pair: pair[1]["suite"]).items():
        if len({(case["kind"], case["work"]) for _, case in group}) <= _MOST_ROWS:
            yield suite, group
        else:
            yield from grouped(group, lambda pair: f"{pair[1]['suite']}, {pair[1]['title']}").items()
