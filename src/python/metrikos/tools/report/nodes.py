"""Hosts against each other: in runs of their own, within one run, and in pairs."""

import statistics
from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import COLOURS, GREY, Chart, height_of, wrap
from metrikos.tools.hosts import SLOW, host_ratios, over_the_others
from metrikos.tools.report.cases import middle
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
    axes, names = chart.axes, [wrap(host + " (slow)" * (host in slow), 100) for host in shown]
    chart.height = len(shown) * (max(map(height_of, names)) + 2)
    for row, host in enumerate(shown):
        style = {"color": COLOURS[host in slow], "marker": "oD"[host in slow], "markersize": 3.5, "alpha": 0.7}
        axes.plot(ratios[host], [row] * len(ratios[host]), ls="", **style)
    axes.set_yticks(range(len(shown)), names)
    axes.grid(axis="y", color="#eeeeee")
    axes.axvline(1, color=GREY, lw=0.8, label="The others' median")
    axes.axvline(SLOW, color=GREY, lw=0.8, ls="--", label=f"{SLOW} times that")
    axes.set(xlabel="Relative time", ylim=(len(shown) - 0.5, -0.5))


def nodes(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "nodes",
        "Nodes",
        "Each host in the latest run of its own. A case's time is relative to the median of the other hosts of its kind, and a host "
        f"is flagged if any is above {SLOW}. The figure has a dot for each case. `metrikos check` gives the verdict.",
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
            ]
        ),
    )
    single = [run for run in runs if len(run.context["hosts"]) == 1 and not run.is_simulated]
    single.sort(key=lambda run: run.context["date"])
    for platform, own in grouped(single, setting).items():
        found: dict[str, list[tuple[float, str, float]]] = {}
        pairs = [(run.host, case) for run in own for case in run.featured]
        for title, same in grouped(pairs, lambda pair: sized(pair[1])).items():
            by_host = grouped(same, lambda pair: pair[0]).items()
            times = {host: its[-1][1]["real_time"] for host, its in by_host}
            for host, ratio in over_the_others(times).items():
                found.setdefault(host, []).append((ratio, title, times[host]))
        ratios = {host: [ratio for ratio, _, _ in cases] for host, cases in found.items()}
        slow = {host for host in found if max(ratios[host]) > SLOW}
        wrong = {run.host for run in own if run.failed}
        for host in sorted(found, key=lambda host: (host not in slow | wrong, host)):
            worst, title, time = max(found[host])
            flag = "WRONG VALUE" if host in wrong else "SLOW" if host in slow else ""
            figures = whole(len(ratios[host])), _ratio(statistics.median(ratios[host])), _ratio(worst)
            section.table.rows.append([host, platform, flag, *figures, title, rounded(time)])
        if found:
            _draw(section.add_chart("Nodes", platform, own[0].tag), ratios, slow)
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
    slow = {host for host in ratios if max(ratios[host]) > SLOW}
    section = Section(
        "hosts",
        "Time by host and device",
        f"Within runs on several: a host's slowest rank, without its waiting. It is flagged if any case is above {SLOW}.",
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
            ]
        ),
    )
    tests = [(run, case) for run in runs for case in run.cases if case.get("links")]
    places = grouped(tests, lambda pair: (setting(pair[0]), pair[0].host, workload(pair[1])))
    for own in places.values():
        run, case = own[0][0], middle([case for _, case in own])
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
            section.table.rows.append([setting(run), whole(case["n"]), *ends, *figures])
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
