"""One case across sizes, and across numbers of threads."""

from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import logarithmic, styles
from metrikos.tools.report.cases import median_case, note, time_errors
from metrikos.tools.report.names import computation, counted, setting, sized
from metrikos.tools.report.sections import Section
from metrikos.tools.report.speedup import Line, draw_speedup
from metrikos.tools.results import Run
from metrikos.tools.table import Table, rounded, whole

_SIZE_OF = {"strings": "Strings", "points": "Points", "ladder": "Points"}


def sizes(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "sizes",
        "Time against size",
        "Where several runs have a case, the one with the median time is drawn.",
        Table(["Computation", "Platform", "Implementation", "Size", "Time (ms)", "Note"]),
    )
    pairs = [(run, c) for run in runs for c in run.cases if c["suite"] != "machine"]
    for (title, platform), group in grouped(
        pairs, lambda pair: (computation(pair[1]), setting(pair[0]))
    ).items():
        lines = {
            label: [median_case(repeats) for _, repeats in sorted(by_size.items())]
            for label, cases in grouped((c for _, c in group), lambda c: c["implementation"]).items()
            if len(by_size := grouped(cases, lambda c: c["n"])) > 1
        }
        if not lines:
            continue
        axes = section.add_chart(title, platform, group[0][0].tag).axes
        for (label, cases), style in zip(lines.items(), styles(), strict=False):
            times = [c["real_time"] for c in cases]
            axes.errorbar([c["n"] for c in cases], times, time_errors(cases), label=label, **style)
            section.table.rows += [
                [title, platform, label, whole(c["n"]), rounded(c["real_time"]), note(c)] for c in cases
            ]
        logarithmic(axes)
        axes.set(xlabel=_SIZE_OF.get(group[0][1]["suite"], "Elements"), ylabel="Time (ms)")
    if section.charts:
        yield section


def threads(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "threads",
        "Thread scaling",
        "The same work and ranks, relative to the fewest threads. Oversubscribed or badly bound runs are left out.",
        Table(["Computation", "Platform", "Ranks", "Threads", "Time (ms)", "Speed-up", "Efficiency", "Note"]),
    )
    pairs = [
        (run, c)
        for run in runs
        for c in run.featured
        if not run.layout_warnings and (c["suite"] != "machine" or c["metric"] in ("copy", "triad"))
    ]
    for (title, platform), group in grouped(
        pairs, lambda pair: (sized(pair[1]), pair[0].platform_name)
    ).items():
        lines = []
        places = grouped(group, lambda pair: (pair[0].context["ranks"], len(pair[0].context["hosts"])))
        for (ranks, nodes), repeats in sorted(places.items()):
            by_threads = sorted(grouped(repeats, lambda pair: pair[0].context["threads"]).items())
            line = Line(
                counted(ranks, "rank") + f" on {nodes} nodes" * (nodes > 1),
                {count: median_case([c for _, c in same]) for count, same in by_threads},
            )
            lines += [line] if len(line.cases) > 1 else []
            section.table.rows += [
                [title, platform, whole(ranks), whole(count), *line.cells(count, case), line.note(case)]
                for count, case in line.cases.items()
                if len(line.cases) > 1
            ]
        if lines:
            tag = group[0][0].platform_tag
            draw_speedup(section.add_chart(title, platform, tag, 2.6, panels=2), "Threads a rank", lines)
    if section.charts:
        yield section
