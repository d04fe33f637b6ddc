"""Speed-up and efficiency in a study, on real cores and in simulation."""

from collections.abc import Iterator
from dataclasses import replace

from metrikos.tools.facts import grouped
from metrikos.tools.report.cases import Pair, median_case, note
from metrikos.tools.report.names import counted, short_names, subject
from metrikos.tools.report.sections import Section
from metrikos.tools.report.speedup import IMBALANCE, Line, draw_speedup
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, rounded, whole

_HEADINGS = [
    "Computation",
    "Series",
    "Nodes",
    "Ranks",
    "Size",
    "Time (ms)",
    "Speed-up",
    "Efficiency",
    "Imbalance",
    "Relative to",
    "Note",
]


def _title(pair: Pair) -> str:
    run, case = pair
    scaling = run.point["scaling"]
    own_size = case["n"] // case["ranks"] if scaling == "weak" else case["n"]  # of the user's input
    size = f"{run.point['size'] or own_size:,}{' at one rank' * (scaling == 'weak')}"
    return f"{'Simulated: ' * run.is_simulated}{subject(case)}: {scaling}, n = {size}"


def _line(label: str, pairs: list[Pair]) -> Line:
    by_ranks = grouped((case for run, case in pairs if not run.layout_warnings), lambda c: c["ranks"])
    cases = {ranks: median_case(group) for ranks, group in by_ranks.items()}
    return Line(label, cases, weak=pairs[0][0].point["scaling"] == "weak")


def _cells(line: Line, run: Run, case: Entry) -> list[str]:
    """A row's cells, from the time column onwards."""
    imbalance = rounded(case["imbalance"])
    if run.layout_warnings:
        return [
            rounded(case["real_time"]),
            "",
            "",
            imbalance,
            "left out: " + "; ".join(run.layout_warnings),
            note(case),
        ]
    return [*line.cells(case["ranks"], case), imbalance, counted(min(line.cases), "rank"), line.note(case)]


def _series(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """Where the same ranks were spread over different numbers of nodes, each way of filling a node is a series."""
    series: dict[str, list[Pair]] = {}
    names, has_threads = (
        short_names([run for run, _ in pairs]),
        len({run.context["threads"] for run, _ in pairs}) > 1,
    )
    for (platform, threads), group in grouped(
        pairs, lambda p: (p[0].platform, p[0].context["threads"])
    ).items():
        spreads = {(run.context["ranks"], run.point["nodes"]) for run, _ in group}
        is_ambiguous = len(spreads) > len(dict(spreads))
        for each, same in grouped(group, lambda p: p[0].context["ranks"] // p[0].point["nodes"]).items():
            words = [names[platform]] * (len(names) > 1) + [f"{counted(threads, 'thread')} a rank"] * (
                has_threads or len(names) == 1
            )
            label = ", ".join(words + [f"{counted(each, 'rank')} a node"] * is_ambiguous)
            series[label] = sorted(series.get(label, []) + same, key=lambda pair: pair[0].context["ranks"])
    return series


def _sections(name: str, heading: str, text: str, runs: list[Run]) -> Iterator[Section]:
    section = Section(name, heading, f"{text} {IMBALANCE}", Table(_HEADINGS))
    pairs = [(run, case) for run in runs for case in run.featured if case["suite"] not in ("machine", "io")]
    pairs.sort(key=lambda p: (p[1]["suite"], p[0].point["scaling"], p[1]["ranks"], p[0].point["nodes"]))
    for title, chart in grouped(pairs, _title).items():
        lines = []
        platforms = {run.platform_name for run, _ in chart}
        for label, group in _series(chart).items():
            line = _line(label, group)
            lines += [line] if len(line.cases) > 1 else []
            for run, case in group:
                counts = map(whole, (run.point["nodes"], case["ranks"], case["n"]))
                section.table.rows.append([title, label, *counts, *_cells(line, run, case)])
        if lines:
            subtitle = min(platforms) if len(platforms) == 1 else ""
            draw_speedup(section.add_chart(title, subtitle, height=3.6, panels=3), "Ranks", lines)
    if pairs:
        yield section


def measured(runs: list[Run]) -> Iterator[Section]:
    text = (
        "Each series is relative to its smallest run that finished. Of several runs with the same ranks, the figures "
        "have the one with the median time. Oversubscribed or badly bound runs are left out."
    )
    points = [run for run in runs if run.point and not run.point.get("each_node")]
    return _sections("scaling", "Scaling, measured", text, points)


def simulated(runs: list[Run]) -> Iterator[Section]:
    text = (
        "Not a real cluster. The real code ran under SimGrid, which timed each rank's computing on one real core "
        "and simulated the network. Every value was verified. Each series is relative to its smallest run."
    )
    points = [replace(run, point=run.context["simulated"]) for run in runs if run.is_simulated]
    return _sections("simulated", "Scaling, simulated", text, points)
