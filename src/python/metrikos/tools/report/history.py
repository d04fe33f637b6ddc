"""Speed against time: over dated runs, and within a soak test."""

import datetime
import statistics
from collections.abc import Iterator

from matplotlib import dates

from metrikos.tools.facts import Facts, grouped
from metrikos.tools.figures import COLOURS, GREY, Chart, styles
from metrikos.tools.hosts import periods
from metrikos.tools.platforms import HARDWARE, REVISION, names_of, qualifiers
from metrikos.tools.report.cases import Pair, note, throughput, time_errors
from metrikos.tools.report.names import layout, setting, sized
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Run
from metrikos.tools.table import Table, percent, rounded, share, whole

_MOST_LINES = 6


def _date(pair: Pair) -> datetime.datetime:
    return datetime.datetime.fromisoformat(pair[0].context["date"])


def _lineage(run: Run) -> Facts:
    """A trend follows one build through its commits."""
    return run.platform.without(*REVISION)


def _draw_trend(chart: Chart, builds: dict[str, list[Pair]]) -> None:
    """A line for each host and build or, when there are many, a dot for each run and the days' medians."""
    axes = chart.axes
    lines = {
        ", ".join(filter(None, (host, build))): series
        for build, pairs in builds.items()
        for host, series in grouped(pairs, lambda pair: pair[0].host).items()
    }
    is_few = len(lines) <= _MOST_LINES
    for (label, series), style in zip((lines if is_few else builds).items(), styles(), strict=False):
        cases, when = [case for _, case in series], list(map(_date, series))
        if is_few:
            axes.errorbar(when, [c["real_time"] for c in cases], time_errors(cases), label=label, **style)
            continue
        axes.plot(when, [c["real_time"] for c in cases], ".", color=GREY, alpha=0.5)
        days = grouped(series, lambda pair: _date(pair).date()).values()
        medians = [statistics.median(case["real_time"] for _, case in day) for day in days]
        label = ", ".join(filter(None, ("The day's median", label)))
        axes.plot([_date(day[len(day) // 2]) for day in days], medians, color=style["color"], label=label)
    locator = dates.AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set(
        major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator, show_offset=False)
    )
    first, last = (end(_date(pair) for series in builds.values() for pair in series) for end in (min, max))
    span = " to ".join(dict.fromkeys(f"{day:%Y-%m-%d}" for day in (first, last)))
    axes.set(xlabel=f"{span} (UTC)", ylabel="Time (ms)", ylim=(0, 1.1 * axes.get_ylim()[1]))


def trends(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "trends",
        "Trends",
        "The same case and layout over dated runs. A change is against the first run of that build on that host.",
        Table(
            [
                "Computation",
                "Platform",
                "Host",
                "Date",
                "Commit",
                "Time (ms)",
                "Over the first",
                "Ceiling",
                "Note",
            ]
        ),
    )
    pairs = sorted(((run, case) for run in runs for case in run.featured), key=_date)
    machines = {run: run.platform.only([*HARDWARE, "backend", "isa", "label"]) for run in runs}
    names = names_of(machines.values())
    places = grouped(pairs, lambda pair: (sized(pair[1]), f"{names[machines[pair[0]]]}, {layout(pair[0])}"))
    for (title, place), series in places.items():
        builds = qualifiers(_lineage(run) for run, _ in series)
        lines = grouped(series, lambda pair: (pair[0].host, _lineage(pair[0])))
        if len({run.point.get("study", run.folder) for run, _ in series}) == 1:  # one study is one date
            continue
        is_repeated = any(_date(its[0]) < _date(its[-1]) for its in lines.values())
        if not is_repeated and _date(series[-1]) - _date(series[0]) < datetime.timedelta(hours=12):
            continue
        chart = section.add_chart(title, place, place * (len({key[1] for key in places}) > 1), 1.5)
        _draw_trend(chart, {builds[key]: its for key, its in grouped(series, lambda p: _lineage(p[0])).items()})
        for run, case in series:
            change = case["real_time"] / lines[run.host, _lineage(run)][0][1]["real_time"]
            where = ", ".join(filter(None, (place, builds[_lineage(run)]))), run.host
            figures = rounded(case["real_time"]), rounded(change), share(case["ceiling_fraction"])
            section.table.rows.append(
                [title, *where, run.context["date"], run.context["commit"], *figures, note(case)]
            )
    if section.charts:
        yield section


def _draw_soak(section: Section, title: str, platform: str, pairs: list[Pair]) -> None:
    """`pairs` has the hosts that slowed most first. Those get a colour."""
    has_clock = any(entry.get("clock_mhz") for _, case in pairs for entry in case["rounds"])
    chart = section.add_chart(title, platform, pairs[0][0].tag, 2.4 if has_clock else 1.5, 1 + has_clock)
    speed, bottom = chart.panels[0], chart.panels[-1]
    length = max(case["rounds"][-1].get("elapsed") or 0 for _, case in pairs)
    scale, unit = (3600, "hours") if length > 7200 else (60, "minutes") if length > 180 else (1, "s")
    for place, (run, case) in enumerate(pairs):
        is_named = place < _MOST_LINES
        style = (
            {"color": COLOURS[place], "lw": 0.9} if is_named else {"color": "#cccccc", "lw": 0.5, "zorder": 1}
        )
        when = [(entry.get("elapsed") or 0) / scale for entry in case["rounds"]]
        rates = [throughput(case)[0] * case["real_time"] / time for time in case["times"]]
        speed.plot(when, rates, label=run.host if is_named else None, **style)
        if has_clock:
            bottom.plot(when, [entry.get("clock_mhz") for entry in case["rounds"]], **style)
    for axes, label in ((bottom, "Clock (MHz)"), (speed, throughput(pairs[0][1])[1])):
        axes.set(ylabel=label, ylim=(0, 1.1 * axes.dataLim.ymax))
    bottom.set(xlabel=f"Time under this load ({unit})", xlim=(0, None))


def soaks(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "soak",
        "Speed against time",
        "Soak tests. The slowest and the last tenth of the rounds are given as shares of the speed in the first.",
        Table(
            [
                "Computation",
                "Platform",
                "Host",
                "Length (s)",
                "Values checked",
                "Slowest",
                "Last",
                "Lowest clock (MHz)",
                "Note",
            ]
        ),
    )
    pairs = [(run, case) for run in runs if run.is_soak for case in run.featured]
    pairs.sort(key=lambda pair: periods(pair[1])[0] / max(periods(pair[1])))
    for (title, platform), series in sorted(
        grouped(pairs, lambda pair: (sized(pair[1]), setting(pair[0]))).items()
    ):
        _draw_soak(section, title, platform, series)
        for run, case in series:
            times, clocks = (
                periods(case),
                [entry["clock_mhz"] for entry in case["rounds"] if entry.get("clock_mhz")],
            )
            section.table.rows.append(
                [
                    title,
                    platform,
                    run.host,
                    rounded(case["rounds"][-1].get("elapsed")),
                    whole(case.get("verifications", 0)),
                    percent(times[0] / max(times)),
                    percent(times[0] / times[-1]),
                    rounded(min(clocks, default=None)),
                    note(case),
                ]
            )
    if section.charts:
        yield section
