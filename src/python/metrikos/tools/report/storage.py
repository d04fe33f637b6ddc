"""The io suite's bandwidth against ranks."""

from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import Chart, logarithmic, styles
from metrikos.tools.report.cases import Pair, median_case, note, rate_errors
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, rounded, whole

_VARIANTS = ("collective", "independent", "per-rank")


def _title(pair: Pair) -> str:
    """All that must agree along a line."""
    run, case = pair
    is_weak = run.point.get("scaling") == "weak"
    size = f"{rounded(8 * (run.point['size'] if is_weak else case['n']) / 1e6, ' MB')} {'a rank' if is_weak else 'in all'}"
    return ", ".join(filter(None, (f"HDF5, {case['workload']}", size, case.get("differs"))))


def _setting(run: Run, runs: list[Run]) -> str:
    """Where the same ranks were spread over different numbers of nodes, each way of filling a node is apart."""
    spreads = {(own.context["ranks"], len(own.context["hosts"])) for own in runs}
    each = run.context["ranks"] // len(run.context["hosts"])
    return run.platform_name + f", {each} a node" * (len(spreads) > len(dict(spreads)))


def _draw(chart: Chart, by_operation: dict[str, list[Entry]]) -> None:
    counts = sorted({case["ranks"] for cases in by_operation.values() for case in cases})
    labelled = set()
    for axes, (operation, cases) in zip(chart.panels, sorted(by_operation.items(), reverse=True), strict=True):
        for variant, style in zip(_VARIANTS, styles(), strict=False):
            by_ranks = grouped(
                (case for case in cases if case["variant"] == variant), lambda case: case["ranks"]
            )
            if line := [median_case(by_ranks[ranks]) for ranks in sorted(by_ranks)]:
                rates = [case["bytes_per_second"] / 1e9 for case in line]
                axes.errorbar(sorted(by_ranks), rates, rate_errors(line, rates), **style)
                if variant not in labelled:  # the legend is that of the last panel, which may lack a line
                    chart.panels[-1].plot([], [], label=line[0]["implementation"], **style)
                labelled.add(variant)
        axes.set(ylabel=f"{operation.capitalize()} (GB/s)", ylim=(0, 1.1 * axes.get_ylim()[1]))
    logarithmic(chart.panels[-1], y=False, base=2)
    ticks = counts[:: -(-len(counts) // 8)]
    chart.panels[-1].set_xticks(ticks, [f"{count:,}" for count in ticks])
    chart.panels[-1].set(xlabel="Ranks")


def bandwidth(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "io",
        "HDF5 bandwidth",
        "From opening a file to closing it. A write includes its fsync, and a read follows eviction from the page "
        "cache. Bytes are counted before compression. Bars are the rounds' quartiles. The table marks "
        "runs that were oversubscribed or badly bound.",
        Table(["Data", "Platform", "Operation", "Access", "Nodes", "Ranks", "GB/s", "Note"]),
    )
    pairs = [(run, c) for run in runs for c in run.cases if c["suite"] == "io" and c["variant"] in _VARIANTS]
    pairs.sort(key=lambda pair: (pair[1]["metric"], pair[1]["variant"], pair[1]["ranks"]))
    measured = [run for run, _ in pairs]
    for (title, setting), group in grouped(pairs, lambda p: (_title(p), _setting(p[0], measured))).items():
        for run, case in group:
            counts = map(whole, (len(run.context["hosts"]), case["ranks"]))
            marks = "; ".join(filter(None, (*run.layout_warnings, note(case))))
            rate = rounded(case["bytes_per_second"] / 1e9)
            section.table.rows.append(
                [title, setting, case["metric"], case["implementation"], *counts, rate, marks]
            )
        by_operation = grouped((case for _, case in group), lambda case: case["metric"])
        tag = group[0][0].platform_tag + setting.removeprefix(group[0][0].platform_name)
        _draw(section.add_chart(title, setting, tag, 1.3 * len(by_operation), len(by_operation)), by_operation)
    section.notes += dict.fromkeys(text for run in runs for text in run.other["notes"].get("io", []))
    if pairs:
        yield section
