"""The implementations beside each other, on each platform and layout."""

from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import COLOURS, WIDTH, width_of
from metrikos.tools.report.cases import median_case, note, rate_errors, throughput
from metrikos.tools.report.files import unique_slugs
from metrikos.tools.report.names import computation, implementation, setting, workload
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Number, Table, percent, rounded, share, whole

_HEADINGS = [
    "Computation",
    "Array Size",
    "Implementation",
    "Time (ms)",
    "Spread",
    "GB/s",
    "Ceiling",
    "Speed-up",
    "Error",
    "Time, from",
    "Time, to",
    "Nominal bandwidth",
    "Ceiling, from",
    "Ceiling, to",
    "Cores used",
    "Note",
]


def _cells(case: Entry) -> dict[str, str]:
    is_ours = case["role"] == "ours"
    return {
        "Time (ms)": rounded(case["real_time"]),
        "Spread": percent(case["spread"]),
        "GB/s": rounded((case["bytes_per_second"] or 0) / 1e9 or None),
        "Ceiling": share(case["ceiling_fraction"]),
        "Speed-up": "" if case["role"] == "ceiling" else rounded(case["speedup"]),
        "Error": Number(f"{case['error'] or 0:.1g}", case["error"] or 0),
        "Time, from": rounded(case.get("real_time_low")),
        "Time, to": rounded(case.get("real_time_high")),
        "Nominal bandwidth": percent(case.get("nominal_fraction")),
        "Ceiling, from": percent(case.get("ceiling_fraction_low")) if is_ours else "",
        "Ceiling, to": percent(case.get("ceiling_fraction_high")) if is_ours else "",
        "Cores used": rounded(case.get("cores_used")),
        "Note": note(case),
    }


def _table(runs: list[Run], cases: list[Entry]) -> Table:
    rows = [(c, _cells(c)) for c in cases] + [(c, {"Note": "wrong value"}) for run in runs for c in run.failed]
    published = {(workload(c), c["implementation"]): c for run in runs for c in run.other["published"]}
    for c in published.values():
        time = Number(f"{c['real_time']:.2f}", c["real_time"])
        rows.append((c, {"Implementation": c["implementation"] + ", published", "Time (ms)": time}))
    table = Table(_HEADINGS)
    for group in grouped(rows, lambda row: workload(row[0])).values():
        for c, figures in group:
            cells = {
                "Computation": computation(c),
                "Array Size": whole(c["n"]),
                "Implementation": implementation(c),
            }
            table.rows.append([(cells | figures).get(heading, "") for heading in _HEADINGS])
    return table.without_empty_columns(keep=9)


def _label(case: Entry) -> str:
    label, fraction = implementation(case), case["ceiling_fraction"]
    if case["role"] == "ceiling":
        return label + ", in cache" * bool(case["fits_in_cache"])
    is_quotable = case["role"] == "ours" and fraction and not note(case)
    return f"{label}: {percent(fraction)} of the ceiling" if is_quotable else label


def _draw(section: Section, run: Run, cases: list[Entry]) -> None:
    chart = section.add_chart(workload(cases[0]), setting(run), run.tag)
    places = chart.rows(list(map(_label, cases)))
    rates, unit = [throughput(case)[0] for case in cases], throughput(cases[0])[1]
    errors = rate_errors(cases, rates)
    colours = [
        "#aaaaaa"
        if c["role"] == "ceiling"
        else COLOURS[0 if c["role"] == "ours" or c["variant"] == "python" else 3]
        for c in cases
    ]
    chart.axes.barh(places, rates, 8, xerr=errors, color=colours, error_kw={"lw": 0.7})
    ends = [rate + above for rate, above in zip(rates, errors[1], strict=True)]
    right = max(ends) / (1 - (max(width_of(rounded(rate)) for rate in rates) + 4) / (WIDTH - 28))
    for place, rate, end in zip(places, rates, ends, strict=True):
        chart.axes.text(end + 0.015 * right, place + 0.5, rounded(rate), va="center", size=7)
    chart.axes.set(xlabel=f"Throughput ({unit})", xlim=(0, right))
    chart.axes.locator_params("x", nbins=5)


def _notes(runs: list[Run]) -> Iterator[str]:
    for run in runs:
        yield from (text for texts in run.other["notes"].values() for text in texts)
        yield from (
            f"{c['implementation']} was not measured: {c['reason']}."
            for c in run.other["not_measured"]
            if "tuning" not in c
        )
        if not run.context["complete"]:
            yield f"The run {run.folder.resolve().name} is partial: it stopped early."
        is_slowed = run.context["isa"] in ("scalar", "simt") and not run.context["gpu"]
        if is_slowed and "program_checksum" not in run.context:
            yield "Release 0.1 took the ceiling with the kernels' instruction set, so these shares are too high."


def implementations(runs: list[Run]) -> Iterator[Section]:
    settings = list(
        grouped((run for run in runs if not run.point or run.point.get("each_node")), setting).values()
    )
    names = unique_slugs([f"comparison {same_setting[0].tag}" for same_setting in settings])
    for name, same_setting in zip(names, settings, strict=True):
        groups = [
            sorted(map(median_case, grouped(same, lambda case: case["implementation"]).values()), key=_order)
            for same in grouped((case for run in same_setting for case in run.cases), workload).values()
        ]
        section = Section(
            name,
            f"Comparison: {setting(same_setting[0])}",
            "Speed-up is over the suite's baseline, such as SciPy, RapidFuzz or Corrfunc. From and to are the ends of "
            "a 95% interval."
            + " Of several runs of a case, the one with the median time is shown."
            * (len(same_setting) > 1),
            _table(same_setting, [case for group in groups for case in group]),
            notes=list(dict.fromkeys(_notes(same_setting))),
        )
        for group in groups:
            if (
                len(group) > 1
                and group[0]["suite"] != "logarithms"
                and any(c["role"] != "ceiling" for c in group)
            ):
                _draw(section, same_setting[0], group)
        yield section


def _order(case: Entry) -> float:
    """The fastest first. Each of the ladder's rungs builds on the one before, so they stay as they are."""
    return 0 if case["suite"] == "ladder" else float(case["real_time"])
