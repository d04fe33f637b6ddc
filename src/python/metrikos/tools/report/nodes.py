"""Hosts against each other: in runs of their own, within one run, and in pairs."""

import statistics
from collections.abc import Iterator

from metrikos.tools.facts import differing, grouped
from metrikos.tools.figures import COLOURS, GREY, Chart, height_of, wrap
from metrikos.tools.harness import slow_ratio
from metrikos.tools.hosts import host_ratios, over_the_others
from metrikos.tools.platforms import HARDWARE
from metrikos.tools.report.cases import Pair, median_case, note
from metrikos.tools.report.names import setting, sized, workload
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Run
from metrikos.tools.table import Number, Table, rounded, whole

_MOST_DRAWN = 32
_MOST_LINKS = 100


def _ratio(value: float) -> str:
    return Number(f"{value:.2f}", value)


def _draw(chart: Chart, ratios: dict[str, list[float]], slow: set[str]) -> None:
    """A row for each of the slowest hosts, and on it a dot for each case."""
    shown = sorted(ratios, key=lambda host: (host not in slow, -statistics.median(ratios[host])))[:_MOST_DRAWN]
    if len(shown) < len(ratios):
        chart.title += f": the {len(shown)} slowest of {len(ratios):,}"
    has_one_domain = len({host.partition(".")[2] for host in shown}) == 1
    names = [
        (host.partition(".")[0] if has_one_domain else host) + " (slow)" * (host in slow) for host in shown
    ]
    axes, names = chart.axes, [wrap(name, 100) for name in names]
    chart.height = len(shown) * (max(map(height_of, names)) + 2)
    for row, host in enumerate(shown):
        style = {"color": COLOURS[host in slow], "marker": "oD"[host in slow], "markersize": 3.5, "alpha": 0.7}
        axes.plot(ratios[host], [row] * len(ratios[host]), ls="", **style)
    axes.set_yticks(range(len(shown)), names)
    axes.grid(axis="y", color="#eeeeee")
    axes.axvline(1, color=GREY, lw=0.8, label="The others' median")
    axes.axvline(slow_ratio(), color=GREY, lw=0.8, ls="--", label=f"{slow_ratio()} times that")
    axes.set(xlabel="Relative time", ylim=(len(shown) - 0.5, -0.5))


def _add_nodes(section: Section, runs: list[Run]) -> None:
    """Of one hardware and layout. A host with another build or setup is divided by the usual one, not pooled."""
    found: dict[str, list[tuple[float, Pair, str]]] = {}
    for same in grouped(((run, case) for run in runs for case in run.featured), lambda p: sized(p[1])).values():
        latest = {run.host: (run, case) for run, case in same}
        usual = max(grouped(latest.values(), lambda pair: pair[0].platform).values(), key=len)
        times = {run.host: case["real_time"] for run, case in usual}
        ratios = over_the_others(times)
        for host, (run, case) in latest.items():
            keys = differing([run.platform, usual[0][0].platform])
            if host in ratios or keys:
                ratio = ratios.get(host) or case["real_time"] / statistics.median(times.values())
                found.setdefault(host, []).append((ratio, (run, case), run.platform.text(keys)))
    all_ratios = {host: [ratio for ratio, _, _ in cases] for host, cases in found.items()}
    slow = {host for host in found if max(all_ratios[host]) > slow_ratio()}
    wrong = {run.host for run in runs if run.failed}
    for host in sorted(found, key=lambda host: (host not in slow | wrong, host)):
        worst, (run, case), differs = max(found[host], key=lambda item: item[0])
        flag = "WRONG VALUE" if host in wrong else "SLOW" if host in slow else ""
        figures = whole(len(found[host])), _ratio(statistics.median(all_ratios[host])), _ratio(worst)
        cells = sized(case), rounded(case["real_time"]), differs, note(case)
        section.table.rows.append([host, setting(run), flag, *figures, *cells])
    if found:
        run = max(grouped(runs, lambda run: run.platform).values(), key=len)[0]
        _draw(section.add_chart("Nodes", setting(run), run.tag), all_ratios, slow)


def nodes(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "nodes",
        "Nodes",
        "Each host in the latest run of its own. A case's time is relative to the median of the other hosts of its kind, and a host "
        f"is flagged if any is above {slow_ratio()}. The figure has a dot for each case. `metrikos check` gives the verdict.",
        Table(
            [
                "Host",
                "Platform",
                "Flag",
                "Cases",
                "Median relative time",
                "Worst relative time",
                "Worst case",
                "Its time (ms)",
                "Unlike the others",
                "Note",
            ]
        ),
    )
    single = [run for run in runs if len(run.context["hosts"]) == 1 and not run.is_simulated]
    single.sort(key=lambda run: run.context["date"])
    for group in grouped(
        single, lambda run: (run.platform.only([*HARDWARE, "backend", "label"]), run.layout)
    ).values():
        _add_nodes(section, group)
    if section.charts:
        yield section


def hosts(runs: list[Run]) -> Iterator[Section]:
    ratios: dict[str, list[float]] = {}
    for case in (case for run in runs if not run.is_simulated for case in run.featured):
        for host, ratio in host_ratios(case).items():
            ratios.setdefault(host, []).append(ratio)
    if not ratios:
        return
    medians = {host: statistics.median(values) for host, values in sorted(ratios.items())}
    slow = {host for host in ratios if max(ratios[host]) > slow_ratio()}
    section = Section(
        "hosts",
        "Time by host and device",
        f"Within runs on several: a host's slowest rank, without its waiting. It is flagged if any case is above {slow_ratio()}.",
        Table(
            ["Host and device", "Cases", "Time over the others' median", "Flag", "In its worst case"],
            [
                [
                    host,
                    whole(len(ratios[host])),
                    _ratio(value),
                    "SLOW" * (host in slow),
                    _ratio(max(ratios[host])),
                ]
                for host, value in medians.items()
            ],
        ),
    )
    if marked := note(*(case for run in runs for case in run.featured if host_ratios(case))):
        section.notes.append(f"Some of these cases are marked: {marked}.")
    _draw(section.add_chart("Hosts and devices"), ratios, slow)
    yield section


def links(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "links",
        "Pairs of hosts",
        f"One message, one way, while the other pairs send too. The table has the {_MOST_LINKS} slowest pairs of each test.",
        Table(
            [
                "Platform",
                "Bytes",
                "Host",
                "Rank",
                "Other host",
                "Other rank",
                "Time (µs)",
                "GB/s",
                "Over the median",
                "Note",
            ]
        ),
    )
    tests = [(run, case) for run in runs for case in run.cases if case.get("links")]
    places = grouped(tests, lambda pair: (setting(pair[0]), pair[0].host, workload(pair[1])))
    for group in places.values():
        run, case = group[0][0], median_case([case for _, case in group])
        pairs = sorted(case["links"], key=lambda link: -link["time"])
        times = [1e3 * link["time"] for link in pairs]
        median = statistics.median(times)
        for link, time in zip(pairs[:_MOST_LINKS], times, strict=False):
            ends = [
                cell
                for host, rank in zip(link["hosts"], link["ranks"], strict=True)
                for cell in (host, whole(rank))
            ]
            figures = rounded(time), rounded(case["n"] / time / 1e3), _ratio(time / median)
            section.table.rows.append([setting(run), whole(case["n"]), *ends, *figures, note(case)])
        if len(pairs) > 2:
            tag = f"{run.tag} {run.host if len({key[1] for key in places}) > 1 else ''}"
            axes = section.add_chart(workload(case), setting(run), tag, 1.4).axes
            axes.plot(range(1, len(times) + 1), times, ".", color=COLOURS[0])
            axes.axhline(median, color=GREY, lw=0.8, label=f"Median: {rounded(median)} µs")
            axes.plot(1, times[0], "D", color=COLOURS[1], markersize=4, label=" and ".join(pairs[0]["hosts"]))
            axes.set(xlabel="Pairs, slowest first", ylabel="Time (µs)", ylim=(0, 1.1 * times[0]))
            axes.xaxis.get_major_locator().set_params(integer=True)
    if section.table.rows:
        yield section
