"""Implementations and back ends beside each other."""

import statistics
from collections.abc import Iterator

from metrikos.tools.report.parts import (
    COLOURS,
    Section,
    computation,
    grouped,
    logarithmic,
    panels,
    sized,
    styles,
    subject,
    time_errors,
)
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, percent, rounded


def _table(run: Run) -> Table:
    nominal = any(c.get("nominal_fraction") for c in run.cases)
    rows: list[tuple[Entry, list[str]]] = [
        (
            c,
            [
                c["implementation"],
                rounded(c["real_time"]),
                percent(c["spread"]),
                rounded((c["bytes_per_second"] or 0) / 1e9 or None),
                percent(c["ceiling_fraction"]),
                "" if c["role"] == "ceiling" else rounded(c["speedup"]),
                f"{c['error']:.1g}",
                *([percent(c["nominal_fraction"])] if nominal else []),
            ],
        )
        for c in run.cases
    ]
    rows += [(c, [c["implementation"], "wrong value"]) for c in run.failed]
    rows += [(c, [c["implementation"], "not measured"]) for c in run.other["not_measured"]]
    rows += [
        (c, [c["implementation"] + ", published", f"{c['real_time']:.2f}"]) for c in run.other["published"]
    ]
    table = Table(
        [
            "Computation",
            "Array Size",
            "Implementation",
            "Time (ms)",
            "Spread",
            "GB/s",
            "Ceiling",
            "Speed-up",
            "Error",
            *(["Nominal bandwidth"] if nominal else []),
        ]
    )
    for group in grouped(rows, lambda row: (row[0]["suite"], sized(row[0]))).values():
        table.rows += [
            [computation(c), f"{c['n']:,}", *cells, *[""] * (len(table.headings) - 2 - len(cells))]
            for c, cells in group
        ]
    return table


def _colour(case: Entry) -> str:
    if case["role"] == "ours" or case["variant"] == "python":
        return COLOURS[0]
    return "#999999" if case["role"] == "ceiling" else COLOURS[3]


def implementations(runs: list[Run]) -> Iterator[Section]:
    for number, run in enumerate((run for run in runs if not run.point), 1):
        groups = [
            g
            for g in grouped(run.cases, lambda c: (c["suite"], sized(c))).values()
            if len(g) > 1 and g[0]["suite"] != "logarithms"
        ]
        notes = [note for own in run.other["notes"].values() for note in own]
        notes += sorted(
            {f"{c['implementation']} was not measured: {c['reason']}." for c in run.other["not_measured"]}
        )
        notes += [] if run.context["complete"] else ["This run is partial: it stopped early."]
        section = Section(
            f"comparison-{number}",
            f"Comparison: {run.folder.resolve().name}",
            f"{run.platform}, {run.layout} ranks x threads. Speed-up is over the suite's baseline, such as SciPy, RapidFuzz or Corrfunc.",
            table=_table(run),
            notes=notes,
        )
        if groups:
            section.figure, all_axes = panels(len(groups), 0.9 + 0.22 * max(map(len, groups)))
            for axes, cases in zip(all_axes, groups, strict=True):
                times = [c["real_time"] for c in cases]
                bars = axes.barh(
                    range(len(cases)),
                    times,
                    xerr=time_errors(cases),
                    color=list(map(_colour, cases)),
                    error_kw={"lw": 0.8},
                )
                axes.bar_label(bars, list(map(rounded, times)), padding=3)
                axes.set_yticks(range(len(cases)), [c["implementation"] for c in cases])
                axes.margins(x=0.15)
                axes.set(xlabel="Time (ms)", ylim=(len(cases) - 0.4, -0.6))
                axes.set_title(sized(cases[0]), loc="right", fontsize=9)
            section.figure.set_label("The time of each implementation")
        yield section


def portability(efficiencies: list[float | None]) -> float:
    """Pennycook, Sewall and Lee's harmonic mean, which is 0 if any platform has no result."""
    return statistics.harmonic_mean([efficiency or 0 for efficiency in efficiencies])


def backends(runs: list[Run]) -> Iterator[Section]:
    best: dict[str, dict[str, Entry]] = {}
    single = [run for run in runs if len(run.context["hosts"]) == 1 and not run.context["warnings"]]
    platforms = list(grouped(single, lambda run: run.platform))
    for run in single:
        for case in (c for c in run.featured if c["suite"] not in ("machine", "logarithms")):
            own = best.setdefault(f"{subject(case)}, n = {case['n']:,}", {})
            own[run.platform] = min(own.get(run.platform, case), case, key=lambda c: c["real_time"])
    shared = {name: own for name, own in best.items() if len(own) > 1}
    if not shared:
        return
    table = Table(
        ["Computation", *(f"{platform} (ms)" for platform in platforms), "Portability", "Efficiency against"]
    )
    for name, own in shared.items():
        by_ceiling, fastest = (
            all(c["ceiling_fraction"] for c in own.values()),
            min(c["real_time"] for c in own.values()),
        )
        shares = {
            p: min(c["ceiling_fraction"], 1) if by_ceiling else fastest / c["real_time"] for p, c in own.items()
        }
        table.rows.append(
            [
                name,
                *(rounded(own[p]["real_time"]) if p in own else "" for p in platforms),
                percent(portability([shares.get(p) for p in platforms])),
                "each read ceiling" if by_ceiling else "the fastest platform",
            ]
        )
    figure, (axes,) = panels(1, 1.6 + 0.3 * len(shared))
    for platform, style in zip(platforms, styles(), strict=False):
        rows = [(row, own[platform]) for row, own in enumerate(shared.values()) if platform in own]
        cases = [case for _, case in rows]
        axes.errorbar(
            [c["real_time"] for c in cases],
            [row for row, _ in rows],
            xerr=time_errors(cases),
            ls="",
            label=platform,
            **style,
        )
    logarithmic(axes, y=False)
    axes.set_yticks(range(len(shared)), list(shared))
    axes.set(xlabel="Time (ms)", ylim=(len(shared) - 0.5, -0.5))
    axes.grid(axis="y", color="#eeeeee")
    figure.legend(loc="outside lower center")
    yield Section(
        "backends",
        "Back ends",
        "The tuned kernel at each platform's best layout on one node. Portability is Pennycook's: the harmonic mean of the efficiencies.",
        figure,
        table,
    )


def sizes(runs: list[Run]) -> Iterator[Section]:
    pairs = [(run, c) for run in runs for c in run.cases if c["suite"] != "machine"]
    charts = {}
    for title, group in grouped(pairs, lambda pair: computation(pair[1])).items():
        lines = grouped(
            group,
            lambda pair: (
                f"{pair[1]['implementation']}; {pair[0].context['backend']} {pair[0].context['isa']}, {pair[0].layout}"
            ),
        )
        by_size = {label: {c["n"]: c for _, c in line} for label, line in lines.items()}
        if kept := {label: [line[n] for n in sorted(line)] for label, line in by_size.items() if len(line) > 1}:
            charts[title] = kept
    if not charts:
        return
    figure, all_axes = panels(len(charts), 4.2)
    table = Table(["Computation", "Implementation", "Size", "Time (ms)"])
    for axes, (title, chart) in zip(all_axes, charts.items(), strict=True):
        for (label, cases), style in zip(chart.items(), styles(), strict=False):
            axes.errorbar(
                [c["n"] for c in cases],
                [c["real_time"] for c in cases],
                time_errors(cases),
                label=label,
                **style,
            )
            table.rows += [[title, label, f"{c['n']:,}", rounded(c["real_time"])] for c in cases]
        logarithmic(axes)
        axes.set(title=title, xlabel="Size (elements, strings or points)", ylabel="Time (ms)")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2))
    yield Section(
        "sizes",
        "Time against size",
        "Each line is one implementation at one layout of ranks x threads.",
        figure,
        table,
    )
