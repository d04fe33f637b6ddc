"""Time, with speed-up under it, against ranks or threads. For ranks, their imbalance too."""

import math
from dataclasses import dataclass
from typing import Any

from metrikos.tools.figures import GREY, Chart, logarithmic, styles
from metrikos.tools.report.cases import note, rate_errors, time_errors
from metrikos.tools.results import Entry
from metrikos.tools.table import percent, rounded

IMBALANCE = "Imbalance is the busiest rank's computing time over the mean, without their waiting."


@dataclass
class Line:
    label: str
    cases: dict[int, Entry]
    """By ranks or threads, in rising order. Figures are relative to the first."""
    weak: bool = False
    """The work grows with the count, and the speed-up is scaled by it."""

    def growth(self, count: int) -> float:
        return count / min(self.cases)

    def speedup(self, count: int, case: Entry | None = None) -> float:
        """Of the line's own case at that count, or of another run of it."""
        ratio = self.cases[min(self.cases)]["real_time"] / (case or self.cases[count])["real_time"]
        return float(ratio * (self.growth(count) if self.weak else 1))

    def efficiency(self, count: int) -> float:
        return self.speedup(count) / self.growth(count)

    def cells(self, count: int, case: Entry) -> list[str]:
        """The time, the speed-up and the efficiency."""
        speedup = self.speedup(count, case)
        return [rounded(case["real_time"]), rounded(speedup), percent(speedup / self.growth(count))]

    def note(self, case: Entry) -> str:
        """A speed-up is no surer than the first case, to which it is relative."""
        return note(case, self.cases[min(self.cases)])


def _draw_imbalance(axes: Any, lines: list[Line]) -> None:
    for line, style in zip(lines, styles(), strict=False):
        known = {
            count: 1 if count == 1 else case["imbalance"] or math.nan for count, case in line.cases.items()
        }
        axes.plot(list(known), list(known.values()), clip_on=False, **style)
    axes.set(ylabel="Imbalance", ylim=(1, max(1.2, axes.get_ylim()[1])))


def draw_speedup(chart: Chart, counts_of: str, lines: list[Line]) -> None:
    """A chart with three panels gets the imbalance in the middle one."""
    time, *middle, speedup = chart.panels
    if middle:
        _draw_imbalance(middle[0], lines)
        chart.shares = [0.37, 0.23, 0.4]
    for line, style in zip(lines, styles(), strict=False):
        counts, cases = list(line.cases), list(line.cases.values())
        gains = list(map(line.speedup, counts))
        time.errorbar(counts, [case["real_time"] for case in cases], time_errors(cases), **style)
        ideal = "Ideal" if line is lines[0] else None
        speedup.plot(counts, list(map(line.growth, counts)), "--", color=GREY, lw=0.8, label=ideal)
        label = f"{line.label}: {percent(line.efficiency(counts[-1]))} efficiency at {counts[-1]:,} {counts_of.split()[0].lower()}"
        speedup.errorbar(counts, gains, rate_errors(cases, gains), label=label, **style)
    is_wide = max(line.growth(max(line.cases)) for line in lines) > 8
    times = [case["real_time"] for line in lines for case in line.cases.values()]
    logarithmic(time, x=False, y=max(times) > 8 * min(times))
    logarithmic(speedup, y=is_wide, base=2)
    if time.get_yscale() == "linear":
        time.set_ylim(0, 1.1 * time.get_ylim()[1])
    ticks = sorted({count for line in lines for count in line.cases})
    ticks = ticks[:: -(-len(ticks) // 8)]
    speedup.set_xticks(ticks, [f"{count:,}" for count in ticks])
    time.set(ylabel="Time (ms)")
    speedup.set(xlabel=counts_of, ylabel="Scaled speed-up" if lines[0].weak else "Speed-up")
