"""Speed-up and efficiency in a study, measured and modelled."""

from collections.abc import Iterator
from dataclasses import dataclass

from metrikos.tools.report.model import MODELLED_SUITES, expected_time, network_of
from metrikos.tools.report.parts import Section, grouped, logarithmic, panels, rate_errors, styles, subject
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, percent, rounded

MODEL_NODES = [2**k for k in range(11)]


@dataclass
class Series:
    """One build at one thread count, in order of ranks. Flagged runs are kept apart."""

    label: str
    weak: bool
    clean: list[tuple[Run, Entry]]
    flagged: list[tuple[Run, Entry]]

    def speedup(self, ranks: int, time: float) -> float:
        """Over the smallest run. For weak scaling it is scaled by the work done."""
        first = self.clean[0][1]
        return float(first["real_time"] / time * (ranks / first["ranks"] if self.weak else 1))

    def efficiency(self, ranks: int, time: float) -> float:
        return float(self.speedup(ranks, time) * self.clean[0][1]["ranks"] / ranks)


def charts_of(runs: list[Run]) -> dict[str, list[Series]]:
    def title(pair: tuple[Run, Entry]) -> str:
        point = pair[0].point
        size = f"{point['size'] or pair[1]['n']:,}{' at one rank' if point['scaling'] == 'weak' else ''}"
        return f"{subject(pair[1])}: {point['scaling']}, n = {size}"

    several = len({run.point["study"] for run in runs if run.point}) > 1

    def label(pair: tuple[Run, Entry]) -> str:
        point = pair[0].point
        return (
            f"{point['study'] + ': ' if several else ''}{point['build']}, {point['threads']} thread(s) a rank"
        )

    pairs = [(run, c) for run in runs if run.point for c in run.featured if c["suite"] != "machine"]
    pairs.sort(
        key=lambda pair: (
            pair[0].point["suite"],
            pair[0].point["scaling"],
            pair[1]["ranks"],
            pair[0].point["nodes"],
        )
    )
    return {
        name: [
            Series(
                own,
                line[0][0].point["scaling"] == "weak",
                [p for p in line if not p[0].context["warnings"]],
                [p for p in line if p[0].context["warnings"]],
            )
            for own, line in grouped(group, label).items()
        ]
        for name, group in grouped(pairs, title).items()
    }


def _table(charts: dict[str, list[Series]]) -> Table:
    table = Table(
        [
            "Computation",
            "Series",
            "Nodes",
            "Ranks",
            "Size",
            "Time (ms)",
            "Speed-up",
            "Efficiency",
            "Relative to",
        ]
    )
    for title, chart in charts.items():
        for series in chart:
            for run, case in series.clean + series.flagged:
                point, last = (
                    (case["ranks"], case["real_time"]),
                    ["", "", "left out: " + "; ".join(run.context["warnings"])],
                )
                if not run.context["warnings"]:
                    last = [
                        rounded(series.speedup(*point)),
                        percent(series.efficiency(*point)),
                        f"{series.clean[0][1]['ranks']} rank(s)",
                    ]
                table.rows.append(
                    [
                        title,
                        series.label,
                        str(run.point["nodes"]),
                        str(case["ranks"]),
                        f"{case['n']:,}",
                        rounded(case["real_time"]),
                        *last,
                    ]
                )
    return table


def measured(runs: list[Run]) -> Iterator[Section]:
    charts = charts_of(runs)
    if not charts:
        return
    text = "Each series is relative to its smallest run that finished. Oversubscribed or badly bound runs are left out."
    section = Section("scaling", "Scaling, measured", text, table=_table(charts))
    if drawn := {
        title: kept for title, chart in charts.items() if (kept := [s for s in chart if len(s.clean) > 1])
    }:
        section.figure, all_axes = panels(2 * len(drawn), 2.9)
        for left, right, (title, chart) in zip(all_axes[::2], all_axes[1::2], drawn.items(), strict=True):
            for series, style in zip(chart, styles(), strict=False):
                cases = [case for _, case in series.clean]
                ranks = [case["ranks"] for case in cases]
                left.plot(
                    ranks,
                    [count / ranks[0] for count in ranks],
                    color="#999999",
                    lw=1,
                    label="ideal" if series is chart[0] else None,
                )
                for axes, measure in ((left, series.speedup), (right, series.efficiency)):
                    values = [
                        measure(case["ranks"], case["real_time"]) * (100 if axes is right else 1)
                        for case in cases
                    ]
                    axes.errorbar(
                        ranks,
                        values,
                        rate_errors(cases, values),
                        label=f"{series.label}, from {ranks[0]}",
                        **style,
                    )
            right.axhline(100, color="#999999", lw=1)
            logarithmic(left, base=2)
            logarithmic(right, y=False, base=2)
            left.set(
                title=title,
                xlabel="Ranks",
                ylabel="Scaled speed-up (times)" if chart[0].weak else "Speed-up (times)",
            )
            right.set(xlabel="Ranks", ylabel="Efficiency (%)", ylim=(0, None))
            left.legend()
    yield section


def modelled(runs: list[Run]) -> Iterator[Section]:
    network = network_of(runs)
    charts = {
        title: kept
        for title, chart in charts_of(runs).items()
        if (kept := [s for s in chart if s.clean and s.clean[0][1]["suite"] in MODELLED_SUITES])
    }
    if not network or not charts:
        return
    figure, all_axes = panels(len(charts), 3)
    table = Table(["Computation", "Series", "Nodes", "Ranks", "Modelled time (ms)", "Modelled efficiency"])
    for axes, (title, chart) in zip(all_axes, charts.items(), strict=True):
        for series, style in zip(chart, styles(), strict=False):
            run, case = series.clean[-1]
            ranks = [nodes * case["ranks"] // run.point["nodes"] for nodes in MODEL_NODES]
            times = [expected_time(run, case, count, series.weak, network) for count in ranks]
            shares = [series.efficiency(*point) for point in zip(ranks, times, strict=True)]
            axes.plot(
                MODEL_NODES,
                [100 * share for share in shares],
                "--",
                color=style["color"],
                marker=style["marker"],
                mfc="none",
                label=f"model: {series.label}",
            )
            table.rows += [
                [title, series.label, str(n), str(r), rounded(t), percent(e)]
                for n, r, t, e in zip(MODEL_NODES, ranks, times, shares, strict=True)
            ]
        axes.axhline(100, color="#999999", lw=1)
        logarithmic(axes, y=False, base=2)
        axes.set(
            title=f"MODEL. {title}",
            xlabel="Nodes",
            ylabel="Modelled efficiency (%)",
            ylim=(0, axes.get_ylim()[1] + 5),
            facecolor="#f6f6f6",
        )
        axes.title.set_fontsize(9)
        axes.legend(loc="lower left")
    text = (
        f"Not measured. Each rank keeps the kernel rate of the largest measured run, and a message costs {rounded(1e6 * network.latency)} µs plus its "
        f"size at {rounded(network.bandwidth / 1e9)} GB/s ({network.source}). Contention, noise, load imbalance and the work that every rank repeats "
        "are left out, so these are upper bounds."
    )
    yield Section("model", "Scaling to 1,024 nodes: a model", text, figure, table)
