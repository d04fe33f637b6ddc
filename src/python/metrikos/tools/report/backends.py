"""The same workloads on several platforms: their times, and their performance portability."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from metrikos.tools.facts import grouped
from metrikos.tools.figures import logarithmic, styles
from metrikos.tools.platforms import HARDWARE
from metrikos.tools.report.cases import Pair, by_family, median_case, note, time_errors
from metrikos.tools.report.names import implementation, layout, setting, workload
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, percent, rounded, share

_NO_KERNELS = ("machine", "logarithms", "ladder")
"""Their cases are not implementations of one metric."""
_OTHER_WORK = ("cold", "transfer")
"""These variants also pay for something that the others do not."""


@dataclass
class Workload:
    name: str
    best: dict[str, dict[str, Pair]]
    """By platform and variant, the typical run at the fastest layout."""
    failures: dict[tuple[str, str], str]
    """Why a platform has no time for a variant that it was asked for."""

    @property
    def variants(self) -> list[str]:
        """Those of the suite itself, without peers and ceilings."""
        timed = [
            v
            for by_variant in self.best.values()
            for v, (_, case) in by_variant.items()
            if case["role"] == "ours"
        ]
        return list(dict.fromkeys(timed + [v for (_, v), why in self.failures.items() if why == "wrong value"]))

    def fastest(self, platform: str) -> Entry:
        cases = (case for _, case in self.best[platform].values() if case["role"] != "ceiling")
        return min(cases, key=lambda case: case["real_time"])

    def efficiency(self, platform: str, variant: str) -> float | None:
        """Application efficiency: the best time of any implementation on this platform, over this one's. It is 0 if
        the variant failed there, and None if it was not run."""
        if (platform, variant) in self.failures:
            return 0
        if variant not in self.best[platform]:
            return None
        return float(self.fastest(platform)["real_time"] / self.best[platform][variant][1]["real_time"])

    def ceiling_share(self, platform: str, variant: str) -> float | None:
        """Architectural efficiency. The ceiling is the best that any build reached on the same hardware."""
        run, case = self.best[platform][variant]
        ceilings = [by_variant["ceiling"] for by_variant in self.best.values() if "ceiling" in by_variant]
        bounds = [
            c["real_time"] for r, c in ceilings if r.platform.only(HARDWARE) == run.platform.only(HARDWARE)
        ]
        return float(min(bounds) / case["real_time"]) if bounds else None


def performance_portability(efficiencies: list[float | None]) -> float | None:
    """Pennycook, Sewall and Lee's harmonic mean. It is 0 if any platform failed, and otherwise needs them all."""
    known = [efficiency for efficiency in efficiencies if efficiency is not None]
    return statistics.harmonic_mean(known) if len(known) == len(efficiencies) or 0 in known else None


def _is_comparable(run: Run) -> bool:
    return len(run.context["hosts"]) == 1 and not run.layout_warnings and not run.is_simulated


def _best(pairs: list[Pair]) -> Pair:
    layouts = grouped(pairs, lambda pair: pair[0].layout).values()
    case = min(
        (median_case([case for _, case in group]) for group in layouts), key=lambda case: case["real_time"]
    )
    return next(pair for pair in pairs if pair[1] is case)


def _workloads(runs: list[Run]) -> Iterator[Workload]:
    """Those that ran on two platforms or more."""
    pairs = [
        (run, case)
        for run in filter(_is_comparable, runs)
        for case in run.cases + run.failed
        if case["suite"] not in _NO_KERNELS and case["variant"] not in _OTHER_WORK and not case.get("cold")
    ]
    for name, group in grouped(pairs, lambda pair: workload(pair[1])).items():
        found = Workload(name, {}, {})
        for (platform, variant), same in grouped(
            group, lambda p: (p[0].platform_name, p[1]["variant"])
        ).items():
            best = found.best.setdefault(platform, {})
            if all(case["verified"] for _, case in same):
                best[variant] = _best(same)
            elif same[0][1]["role"] == "ours":
                found.failures[platform, variant] = "wrong value"
        keys = ("suite", "metric", "workload", "precision", "n")
        for run, case in group:
            for absent in run.other["not_measured"]:
                if (
                    all(absent[k] == case[k] for k in keys)
                    and absent["variant"] not in found.best[run.platform_name]
                ):
                    found.failures.setdefault((run.platform_name, absent["variant"]), absent["reason"])
        if len(found.best) > 1:
            yield found


def _left_out(runs: list[Run]) -> list[str]:
    suites = sorted({case["suite"] for run in runs for case in run.cases} & set(_NO_KERNELS))
    others = sum(not _is_comparable(run) for run in runs)
    return [f"Left out: the suite(s) {', '.join(suites)}."] * bool(suites) + [
        f"Left out: {others} run(s) that were simulated, on several nodes, oversubscribed or badly bound."
    ] * bool(others)


def _draw_times(section: Section, family: str, pairs: list[Pair]) -> None:
    chart = section.add_chart(f"Back ends: {family}")
    chart.name = family
    is_mixed = any(case["variant"] != "tuned" for _, case in pairs)
    rows = grouped(pairs, lambda pair: workload(pair[1]) + f", {pair[1]['variant']}" * is_mixed)
    places = {
        id(case): y for y, group in zip(chart.rows(list(rows)), rows.values(), strict=True) for _, case in group
    }
    for (label, group), style in zip(
        grouped(pairs, lambda pair: setting(pair[0])).items(), styles(), strict=False
    ):
        cases = [case for _, case in group]
        where = [case["real_time"] for case in cases], [places[id(case)] for case in cases]
        chart.axes.errorbar(*where, xerr=time_errors(cases), ls="", label=label, alpha=0.85, **style)
    logarithmic(chart.axes, y=False)
    chart.axes.hlines(list(set(places.values())), *chart.axes.get_xlim(), "#e4e4e4", lw=0.8, zorder=0)
    chart.axes.set(xlabel="Time (ms)")


def _row(work: Workload, platform: str, variant: str) -> dict[str, str]:
    if (platform, variant) in work.failures or variant not in work.best[platform]:
        return {"Note": work.failures.get((platform, variant), "not run")}
    (run, case), best = work.best[platform][variant], work.fastest(platform)
    cells = {
        "Implementation": implementation(case),
        "Layout": layout(run),
        "Time (ms)": rounded(case["real_time"]),
        "Application efficiency": percent(work.efficiency(platform, variant)),
        "Architectural efficiency": share(work.ceiling_share(platform, variant)),
        "Fastest there": implementation(best),
        "Note": note(case),
    }
    if case is not best and case.get("real_time_low") and best.get("real_time_low"):
        cells["From"] = percent(best["real_time_low"] / case["real_time_high"])
        cells["To"] = percent(min(1, best["real_time_high"] / case["real_time_low"]))
    return cells


def times(runs: list[Run]) -> Iterator[Section]:
    works = list(_workloads(runs))
    headings = ["Computation", "Variant", "Platform", "Implementation", "Layout", "Time (ms)"]
    headings += ["Application efficiency", "From", "To", "Fastest there", "Architectural efficiency", "Note"]
    table, drawn = Table(headings), []
    for work in works:
        for variant in work.variants:
            for platform, by_variant in work.best.items():
                cells = {"Computation": work.name, "Variant": variant, "Platform": platform}
                table.rows.append([(cells | _row(work, platform, variant)).get(key, "") for key in headings])
                is_featured = variant in ("tuned", "portable") or "tuned" not in work.variants
                drawn += [by_variant[variant]] if variant in by_variant and is_featured else []
    section = Section(
        "backends",
        "Back ends",
        "Each variant at its best layout on one node. Application efficiency is the best time of any implementation on "
        "that platform, over this one's. From and to follow from the ends of the two times' 95% intervals. "
        "Architectural efficiency is the share of the hardware's ceiling, where the workload has one.",
        table.without_empty_columns(),
        notes=_left_out(runs),
    )
    for family, own_pairs in by_family(drawn):
        _draw_times(section, family, own_pairs)
    if table.rows:
        yield section


def _draw_cascade(section: Section, suite: str, works: list[Workload]) -> None:
    """Sewall and others' cascade: each variant's platforms in falling efficiency, and the portability of the first
    so many. The lower panel says which platform stands at each place."""
    platforms = [platform for platform in works[0].best if all(platform in work.best for work in works)]
    lines = {}
    for variant in works[0].variants:
        each = {platform: [work.efficiency(platform, variant) for work in works] for platform in platforms}
        means = {p: performance_portability(efficiencies) for p, efficiencies in each.items()}
        lines[variant] = sorted(((mean, p) for p, mean in means.items() if mean is not None), reverse=True)
    lines = {variant: line for variant, line in lines.items() if line}
    if len(lines) < 2 or len(platforms) < 2:
        return
    about = works[0].name if len(works) == 1 else f"The harmonic mean over {len(works)} workloads"
    chart = section.add_chart(f"Portability cascade: {suite}", about, height=1.5 + 0.15 * len(lines), panels=2)
    chart.shares = [part / (10 + len(lines)) for part in (10, len(lines))]
    upper, lower = chart.panels
    for row, (line, style) in enumerate(zip(lines.values(), styles(), strict=False)):
        places, values = range(1, len(line) + 1), [100 * mean for mean, _ in line]
        upper.plot(places, values, clip_on=False, **style)
        upper.plot(places, [statistics.harmonic_mean(values[:k]) for k in places], ":", color=style["color"])
        lower.plot(0.68, row, **style)
        for place, (_, platform) in zip(places, line, strict=True):
            lower.text(
                place, row, _letter(platforms.index(platform)), ha="center", va="center", color=style["color"]
            )
    lower.plot([], [], ":", color="black", label="Portability over the platforms so far")
    for number, platform in enumerate(platforms):
        lower.plot([], [], ls="", label=f"{_letter(number)}: {platform}")
    upper.set(ylabel="Efficiency (%)", ylim=(0, 104))
    lower.set(
        xlabel="Platforms, in falling efficiency",
        xlim=(0.6, len(platforms) + 0.4),
        ylim=(len(lines) - 0.5, -0.5),
    )
    lower.set_yticks(range(len(lines)), list(lines))
    lower.set_xticks(range(1, len(platforms) + 1))


def _letter(number: int) -> str:
    return chr(ord("A") + number) if number < 26 else str(number + 1)


def portability(runs: list[Run]) -> Iterator[Section]:
    works = [work for work in _workloads(runs) if work.variants]
    platforms = list(dict.fromkeys(platform for work in works for platform in work.best))
    section = Section(
        "portability",
        "Performance portability",
        "Application efficiency on each platform. Portability is its harmonic mean over the platforms that ran the "
        "workload, and 0 if the variant failed on one. A cell is empty where the variant was not run.",
        Table(["Workload", "Variant", *platforms, "Portability"]),
        notes=_left_out(runs),
    )
    for work in works:
        for variant in work.variants:
            by_name = {platform: work.efficiency(platform, variant) for platform in work.best}
            cells = [*map(by_name.get, platforms), performance_portability(list(by_name.values()))]
            section.table.rows.append([work.name, variant, *map(percent, cells)])
            if marked := note(*(best[variant][1] for best in work.best.values() if variant in best)):
                section.notes.append(f"{work.name}, {variant}: {marked}.")
    timed = [(work, case) for work in works for by_name in work.best.values() for _, case in by_name.values()]
    for suite, pairs in grouped(timed, lambda pair: pair[1]["suite"]).items():
        _draw_cascade(section, suite, list({work.name: work for work, _ in pairs}.values()))
    if works:
        yield section
