"""Where the time goes, and what the machine allows."""

import statistics
from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import COLOURS, styles
from metrikos.tools.report.cases import Pair, by_family, median_case, note, rate_errors
from metrikos.tools.report.names import computation, layout, setting, sized, subject
from metrikos.tools.report.sections import Section
from metrikos.tools.report.speedup import IMBALANCE
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, rounded, whole

_PHASES = {
    "read_time": "Reading",
    "transfer_time": "Copy to device",
    "kernel_time": "Kernel",
    "communication_time": "Communication",
}
_PHASE_STYLES = ((COLOURS[3], ""), (COLOURS[4], "xxx"), (COLOURS[5], "///"), (COLOURS[1], "..."))


def _draw_phases(section: Section, family: str, pairs: list[Pair]) -> None:
    if all(case["kernel_time"] > 0.99 * sum(case[phase] for phase in _PHASES) for _, case in pairs):
        return
    chart = section.add_chart(f"Phases: {family}", pairs[0][0].platform_name, pairs[0][0].platform_tag)
    places, left = chart.rows([f"{sized(c)}; {layout(run)}" for run, c in pairs]), [0.0] * len(pairs)
    for (key, name), (colour, hatch) in zip(_PHASES.items(), _PHASE_STYLES, strict=True):
        shares = [100 * c[key] / (sum(c[phase] for phase in _PHASES) or 1) for _, c in pairs]
        if max(shares) > 0.1:
            chart.axes.barh(
                places, shares, 8, left, label=name, color=colour, hatch=hatch, edgecolor="white", lw=0
            )
        left = [a + b for a, b in zip(left, shares, strict=True)]
    chart.axes.set(xlabel="Share of one reading and one call (%)", xlim=(0, 100))


def phases(runs: list[Run]) -> Iterator[Section]:
    pairs = [
        (run, c)
        for run in runs
        for c in run.featured + [c for c in run.cases if c["variant"] == "transfer" and c not in run.featured]
        if c["suite"] not in ("machine", "logarithms", "io")
    ]
    if not pairs:
        return
    section = Section(
        "phases",
        "Reading, kernel and communication",
        "The input is read once; the other phases are means over the calls. The figures have each computation's "
        f"largest run. {IMBALANCE}",
        Table(
            [
                "Computation",
                "Platform",
                "Ranks x threads",
                *(f"{name} (ms)" for name in _PHASES.values()),
                "Imbalance",
                "Note",
            ],
            [
                [
                    sized(c),
                    run.platform_name,
                    run.layout,
                    *(rounded(c[key] or None) for key in _PHASES),
                    rounded(c["imbalance"]),
                    note(c),
                ]
                for run, c in pairs
            ],
        ),
    )
    largest = [
        max(group, key=lambda pair: (pair[1]["ranks"], pair[1]["n"]))
        for group in grouped(pairs, lambda pair: (subject(pair[1]), pair[0].platform)).values()
    ]
    drawn = [pair for pair in largest if pair[1]["suite"] != "ladder"] or largest  # its rungs share one reading
    for same_platform in grouped(drawn, lambda pair: pair[0].platform).values():
        for family, shown in by_family(same_platform):
            _draw_phases(section, family, shown)
    yield section


def limits(runs: list[Run]) -> Iterator[Section]:
    def median(cases: list[Entry], key: str, unit: float) -> str:
        return rounded(statistics.median(case[key] or 0 for case in cases) / unit or None)

    table = Table(["Platform", "Hosts", "Test", "Size", "Runs", "Time (µs)", "GB/s", "GFLOP/s", "Note"])
    pairs = [(run, case) for run in runs for case in run.cases if case["suite"] == "machine"]
    groups = grouped(pairs, lambda pair: (setting(pair[0]), len(pair[0].context["hosts"]), sized(pair[1])))
    for (platform, hosts, _), group in groups.items():
        cases = [case for _, case in group]
        figures = (
            median(cases, "real_time", 1e-3),
            median(cases, "bytes_per_second", 1e9),
            median(cases, "operations_per_second", 1e9),
        )
        table.rows.append(
            [
                platform,
                whole(hosts),
                subject(cases[0]),
                whole(cases[0]["n"]),
                whole(len(cases)),
                *figures,
                note(median_case(cases)),
            ]
        )
    if table.rows:
        yield Section(
            "machine", "The machine's limits", "Medians over the runs. A message's size is in bytes.", table
        )


def logarithms(runs: list[Run]) -> Iterator[Section]:
    pairs = [(run, c) for run in runs for c in run.cases if "Max ULP" in c["details"]]
    if not pairs:
        return
    details = list(pairs[0][1]["details"])
    section = Section(
        "logarithms",
        "Logarithms: speed against error",
        "In cache. Up and to the left is better.",
        Table(["Function", "Library", "Time a call (ms)", "G logarithms/s", *details, "Note"]),
    )
    charts = grouped(pairs, lambda pair: (computation(pair[1]), setting(pair[0])))
    for (title, platform), group in charts.items():
        axes = section.add_chart(title, platform, group[0][0].tag, 1.5).axes
        libraries = grouped((case for _, case in group), lambda case: case["implementation"]).values()
        for case, style in zip(map(median_case, libraries), styles(), strict=False):
            rate, library = case["items_per_second"] / 1e9, case["implementation"]
            axes.errorbar(
                [float(case["details"]["Max ULP"])],
                [rate],
                rate_errors([case], [rate]),
                ls="",
                label=library,
                **style,
            )
            cells = [case["details"].get(heading, "") for heading in details]
            section.table.rows.append(
                [f"{title}: {platform}", library, rounded(case["real_time"]), rounded(rate), *cells, note(case)]
            )
        axes.set(xlabel="Largest error (ULP)", ylabel="Rate (G logarithms/s)")
        axes.set(xlim=(0, 1.1 * axes.get_xlim()[1]), ylim=(0, 1.05 * axes.get_ylim()[1]))
    yield section


def provenance(runs: list[Run]) -> Iterator[Section]:
    keys = ["date", "commit", "compiler", "flags", "kokkos", "mpi", "hdf5", "hosts", "job_id", "warnings"]
    table = Table(
        [
            "Run",
            "Platform",
            "Ranks x threads",
            "Date",
            "Commit",
            "Compiler",
            "Flags",
            "Kokkos",
            "MPI",
            "HDF5",
            "Hosts",
            "Job",
            "Warnings",
        ]
    )
    for run in runs:
        values = [
            ", ".join(value) if isinstance(value, list) else value
            for value in map(run.context.__getitem__, keys)
        ]
        table.rows.append(
            [run.point.get("name", run.folder.resolve().name), run.platform_name, run.layout, *values]
        )
    yield Section(
        "provenance",
        "Provenance",
        "Each run's results.json has the rest, its resolved config included.",
        table,
    )
