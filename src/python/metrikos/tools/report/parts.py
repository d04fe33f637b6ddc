"""What a section of the report is made of, and the style of its figures."""

import itertools
import math
import statistics
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from matplotlib import ticker
from matplotlib.figure import Figure

from metrikos.tools.results import Entry
from metrikos.tools.table import Table

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
"""Okabe and Ito's palette. Series differ in marker too."""
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
    "svg.hashsalt": "metrikos",
    "pdf.fonttype": 42,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "axes.titlesize": 10,
}

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Section:
    name: str
    title: str
    text: str
    figure: Figure | None = None
    table: Table | None = None
    notes: list[str] = field(default_factory=list)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def panels(count: int, height: float = 3.4) -> tuple[Figure, list[Any]]:
    columns = min(count, 2)
    figure = Figure(
        (5.2 * columns if columns > 1 else 7, height * math.ceil(count / columns)), layout="constrained"
    )
    return figure, [figure.add_subplot(math.ceil(count / columns), columns, k + 1) for k in range(count)]


def styles() -> Iterable[dict[str, Any]]:
    for colour, marker in zip(itertools.cycle(COLOURS), itertools.cycle("os^Dv<>P")):
        yield {"color": colour, "marker": marker, "markersize": 5}


def logarithmic(axes: Any, x: bool = True, y: bool = True, base: int = 10) -> None:
    """With plain numbers on the ticks, since labels hold users' text and so are not parsed as mathematics."""
    for wanted, scale, axis in ((x, axes.set_xscale, axes.xaxis), (y, axes.set_yscale, axes.yaxis)):
        if wanted:
            scale("log", base=base)
            low, high = axis.get_view_interval()
            if base == 10 and high < 100 * low:
                axis.set_major_locator(
                    ticker.LogLocator(subs=(1, 2, 5))
                    if high > 8 * low
                    else ticker.MaxNLocator(6, steps=(1, 2, 5, 10))
                )
            axis.set_major_formatter(
                ticker.EngFormatter(sep="")
                if high > 20_000 and low >= 1
                else ticker.StrMethodFormatter("{x:g}")
            )
            axis.set_minor_formatter(ticker.NullFormatter())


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


def computation(case: Entry) -> str:
    return ", ".join(filter(None, (case["title"], case["workload"], case["precision"])))


def subject(case: Entry) -> str:
    """For a featured case. A suite with no tuned variant may have several for one computation."""
    return computation(case) + ("" if case["variant"] == "tuned" else f" ({case['implementation']})")


def sized(case: Entry) -> str:
    return f"{computation(case)}, n = {case['n']:,}"
