"""Where the time goes, and what the machine allows."""

import statistics
from collections.abc import Iterator

from metrikos.tools.report.parts import (
    COLOURS,
    Section,
    computation,
    grouped,
    logarithmic,
    panels,
    rate_errors,
    styles,
    subject,
)
from metrikos.tools.results import Run
from metrikos.tools.table import Table, rounded

_PHASES = {
    "read_time": "Reading",
    "transfer_time": "Copy to device",
    "kernel_time": "Kernel",
    "communication_time": "Communication",
}
SLOW = 1.2


def phases(runs: list[Run]) -> Iterator[Section]:
    pairs = [
        (run, c)
        for run in runs
        for c in run.featured + [c for c in run.cases if c["variant"] == "transfer" and c not in run.featured]
        if c["suite"] not in ("machine", "logarithms")
    ]
    if not pairs:
        return
    table = Table(
        ["Computation", "Platform", "Ranks x threads", *(f"{name} (ms)" for name in _PHASES.values())]
    )
    table.rows = [
        [
            f"{subject(c)}, n = {c['n']:,}",
            run.platform,
            run.layout,
            *(rounded(c[key] or None) for key in _PHASES),
        ]
        for run, c in pairs
    ]
    largest = [
        max(group, key=lambda pair: (pair[1]["ranks"], pair[1]["n"]))
        for group in grouped(pairs, lambda pair: (computation(pair[1]), pair[1]["variant"])).values()
    ]
    figure, (axes,) = panels(1, 1.4 + 0.25 * len(largest))
    left = [0.0] * len(largest)
    for (key, name), colour, hatch in zip(
        _PHASES.items(), COLOURS[3:] + COLOURS, ("", "xx", "//", ".."), strict=False
    ):
        shares = [100 * c[key] / sum(c[phase] for phase in _PHASES) for _, c in largest]
        if any(shares):
            axes.barh(
                range(len(largest)),
                shares,
                left=left,
                label=name,
                color=colour if key != "communication_time" else COLOURS[1],
                hatch=hatch,
                edgecolor="white",
            )
        left = [a + b for a, b in zip(left, shares, strict=True)]
    axes.set_yticks(range(len(largest)), [f"{subject(c)}; {run.layout}" for run, c in largest])
    axes.set(xlabel="Share of one reading and one call (%)", xlim=(0, 100), ylim=(len(largest) - 0.5, -0.5))
    figure.legend(loc="outside lower center", ncols=4)
    yield Section(
        "phases",
        "Reading, kernel and communication",
        "The input is read once; the other phases are means over the calls. The figure has each computation's largest run.",
        figure,
        table,
    )


def hosts(runs: list[Run]) -> Iterator[Section]:
    relative: dict[str, list[float]] = {}
    for case in (
        c for run in runs for c in run.featured if (c["suite"], c["metric"]) != ("machine", "message")
    ):
        times = case["host_times"]
        for host, time in times.items():
            if others := [other for name, other in times.items() if name != host]:
                relative.setdefault(host, []).append(time / statistics.median(others))
    if not relative:
        return
    medians = {host: statistics.median(values) for host, values in sorted(relative.items())}
    table = Table(
        ["Host and device", "Cases", "Time over the others' median", "Flag"],
        [
            [host, str(len(relative[host])), f"{value:.2f}", "SLOW" if value > SLOW else ""]
            for host, value in medians.items()
        ],
    )
    shown = sorted(medians, key=lambda host: -medians[host])[:32]
    figure, (axes,) = panels(1, 1.2 + 0.22 * len(shown))
    errors = [[abs(medians[host] - pick(relative[host])) for host in shown] for pick in (min, max)]
    axes.barh(
        range(len(shown)),
        [medians[host] for host in shown],
        xerr=errors,
        color=[COLOURS[medians[host] > SLOW] for host in shown],
    )
    axes.set_yticks(range(len(shown)), [host + (" (SLOW)" if medians[host] > SLOW else "") for host in shown])
    axes.axvline(1, color="#999999", lw=1)
    axes.set(xlabel="Time over the others' median (times)", ylim=(len(shown) - 0.5, -0.5))
    yield Section(
        "hosts",
        "Time by host and device",
        f"A host's slowest rank, without its waiting. Above {SLOW} it is flagged. The figure has the 32 slowest; its bars span the cases.",
        figure,
        table,
    )


def roofline(runs: list[Run]) -> Iterator[Section]:
    pairs = [(run, c) for run in runs for c in run.cases if not run.context["warnings"]]
    charts = {}
    for title, group in grouped(
        pairs, lambda pair: f"{pair[0].platform}, {pair[0].layout}, {pair[1]['precision']}"
    ).items():
        cases = [case for _, case in group]
        peak = max((c["operations_per_second"] or 0 for c in cases if c["metric"] == "multiply-add"), default=0)
        reads = [c["bytes_per_second"] for c in cases if c["role"] == "ceiling" and not c["fits_in_cache"]]
        kernels = {
            c["title"]: c
            for c in sorted(cases, key=lambda c: c["n"])
            if c["operations_per_second"] and c["bytes_per_second"] and not c["workload"]
        }
        if peak and reads and kernels:
            charts[title] = peak / 1e9, statistics.median(reads) / 1e9, kernels
    if not charts:
        return
    figure, all_axes = panels(len(charts))
    table = Table(
        [
            "Platform",
            "Kernel",
            "Operations a byte",
            "G operations/s",
            "Peak G operations/s",
            "Read ceiling (GB/s)",
        ]
    )
    for axes, (title, (peak, bandwidth, kernels)) in zip(all_axes, charts.items(), strict=True):
        corners = [0.2, peak / bandwidth, max(16, 2 * peak / bandwidth)]
        axes.plot(corners, [min(peak, x * bandwidth) for x in corners], color="#999999", label="roof")
        for (name, case), style in zip(kernels.items(), styles(), strict=False):
            intensity, rate = (
                case["operations_per_second"] / case["bytes_per_second"],
                case["operations_per_second"] / 1e9,
            )
            axes.errorbar([intensity], [rate], rate_errors([case], [rate]), ls="", label=name, **style)
            table.rows.append([title, name, *map(rounded, (intensity, rate, peak, bandwidth))])
        logarithmic(axes)
        axes.set(title=title, xlabel="Intensity (operations a byte)", ylabel="Rate (G operations/s)")
        axes.legend()
    yield Section(
        "roofline",
        "Roofline",
        "Both roofs are measured. Operations are the formulas' floating-point ones; their integer and comparing work uses the same units and is not counted.",
        figure,
        table,
    )


def logarithms(runs: list[Run]) -> Iterator[Section]:
    pairs = [(run, c) for run in runs for c in run.cases if "Max ULP" in c["details"]]
    charts = grouped(pairs, lambda pair: f"{pair[1]['title']}, {pair[1]['precision']}: {pair[0].platform}")
    if not charts:
        return
    figure, all_axes = panels(len(charts), 2.6)
    table = Table(["Function", "Library", "Time a call (ms)", "G logarithms/s", *pairs[0][1]["details"]])
    for axes, (title, group) in zip(all_axes, charts.items(), strict=True):
        for (_, case), style in zip(group, styles(), strict=False):
            rate = case["items_per_second"] / 1e9
            axes.errorbar(
                [float(case["details"]["Max ULP"])],
                [rate],
                rate_errors([case], [rate]),
                ls="",
                label=case["implementation"],
                **style,
            )
            table.rows.append(
                [
                    title,
                    case["implementation"],
                    rounded(case["real_time"]),
                    rounded(rate),
                    *case["details"].values(),
                ]
            )
        axes.set(
            title=title,
            xlabel="Largest error (ULP)",
            ylabel="Rate (G logarithms/s)",
            xlim=(0, None),
            ylim=(0, None),
        )
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    yield Section(
        "logarithms",
        "Logarithms: speed against error",
        "In cache. Up and to the left is better.",
        figure,
        table,
    )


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
        table.rows.append([run.point.get("name", run.folder.resolve().name), run.platform, run.layout, *values])
    yield Section(
        "provenance",
        "Provenance",
        "Each run's results.json has the rest, its resolved config included.",
        table=table,
    )
