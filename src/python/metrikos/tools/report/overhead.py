"""What Kokkos costs: a portable kernel's time over that of its native twin."""

from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import GREY, logarithmic, styles
from metrikos.tools.report.cases import Pair, by_family, note
from metrikos.tools.report.names import computation, setting
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, rounded, whole


def _errors(cases: list[Entry]) -> list[list[float]]:
    return [
        [abs((c[end] or c["overhead"]) - c["overhead"]) for c in cases]
        for end in ("overhead_low", "overhead_high")
    ]


def _draw_sizes(section: Section, family: str, pairs: list[Pair]) -> None:
    lines = [group for group in grouped((case for _, case in pairs), computation).values() if len(group) > 1]
    if not lines:
        return
    axes = section.add_chart(
        f"Overhead against size: {family}", setting(pairs[0][0]), pairs[0][0].tag, 1.5
    ).axes
    for cases, style in zip(lines, styles(), strict=False):
        where = [case["n"] for case in cases], [case["overhead"] for case in cases]
        axes.errorbar(*where, _errors(cases), label=computation(cases[0]), **style)
    axes.axhline(1, color=GREY, lw=0.8, ls="--")
    logarithmic(axes, y=False)
    axes.set(xlabel="Size", ylabel="Portable time / native time")


def _draw_largest(section: Section, family: str, pairs: list[Pair]) -> None:
    largest = [group[-1] for group in grouped((case for _, case in pairs), computation).values()]
    chart = section.add_chart(f"Overhead: {family}", setting(pairs[0][0]), pairs[0][0].tag)
    places = chart.rows([f"{computation(case)}, n = {case['n']:,}" for case in largest])
    style = next(iter(styles()))
    chart.axes.errorbar([case["overhead"] for case in largest], places, xerr=_errors(largest), ls="", **style)
    chart.axes.vlines([1] * len(places), [y - 4 for y in places], [y + 4 for y in places], GREY, lw=0.8)
    low, high = chart.axes.get_xlim()
    chart.axes.set(xlabel="Portable time / native time", xlim=(min(low, 0.8), max(high, 1.2)))


def overheads(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "overhead",
        "Kokkos's overhead",
        "The portable kernel's time over that of the same algorithm in plain OpenMP, CUDA or HIP: the median of paired "
        "rounds, with its 95% interval. Of several runs, the one with the median overhead is shown.",
        Table(["Computation", "Size", "Platform", "Portable (ms)", "Overhead", "From", "To", "Note"]),
    )
    pairs = [(run, case) for run in runs for case in run.cases if case.get("overhead")]
    for group in grouped(sorted(pairs, key=lambda pair: pair[1]["n"]), lambda pair: setting(pair[0])).values():
        typical = [
            sorted(same, key=lambda pair: pair[1]["overhead"])[(len(same) - 1) // 2]
            for sizes in grouped(group, lambda pair: computation(pair[1])).values()
            for same in grouped(sizes, lambda pair: pair[1]["n"]).values()
        ]
        for run, case in typical:
            figures = (
                rounded(case.get(key)) for key in ("real_time", "overhead", "overhead_low", "overhead_high")
            )
            section.table.rows.append([computation(case), whole(case["n"]), setting(run), *figures, note(case)])
        for family, shown in by_family(typical):
            _draw_largest(section, family, shown)
            _draw_sizes(section, family, shown)
    if section.table.rows:
        yield section
