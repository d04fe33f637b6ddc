"""Kernels under the machine's peak rate and memory bandwidth."""

import statistics
from collections.abc import Iterator

from metrikos.tools.facts import grouped
from metrikos.tools.figures import GREY, logarithmic, styles
from metrikos.tools.platforms import HARDWARE
from metrikos.tools.report.cases import Pair, median_case, note, rate_errors
from metrikos.tools.report.names import setting, workload
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, rounded


def _best_rate(pairs: list[Pair], key: str) -> float:
    """In billions a second: of the loop and build whose median is the highest."""
    loops = grouped(pairs, lambda pair: (pair[0].platform, pair[1]["run_name"])).values()
    return float(
        max((statistics.median(case[key] or 0 for _, case in group) for group in loops), default=0) / 1e9
    )


def _bandwidth(pairs: list[Pair]) -> float:
    uncached = [(run, case) for run, case in pairs if not case["fits_in_cache"]]
    reads = [pair for pair in uncached if pair[1]["role"] == "ceiling"]
    streams = [p for p in uncached if p[1]["suite"] == "machine" and p[1]["metric"] in ("copy", "triad")]
    # Part of a warm input may be in a cache.
    return _best_rate(([pair for pair in reads if pair[1].get("cold")] or reads) + streams, "bytes_per_second")


def _kernels(cases: list[Entry]) -> list[Entry]:
    """Of each kernel that counts its bytes and operations, the typical run at the largest size, cold if it can be."""
    counted = [c for c in cases if c["operations_per_second"] and c["bytes_per_second"]]
    chosen = []
    for group in grouped(counted, _label).values():
        sizes = grouped(group, lambda case: (bool(case.get("cold")), case["n"]))
        chosen.append(median_case(sizes[max(sizes)]))
    return chosen


def _label(case: Entry) -> str:
    return ", ".join(filter(None, (case["title"], case["workload"], case["differs"])))


def _draw(section: Section, run: Run, peak: float, bandwidth: float, kernels: list[Entry]) -> None:
    precision = kernels[0]["precision"]
    axes = section.add_chart(f"Roofline, {precision}", setting(run), run.tag, 1.9).axes
    intensities = [case["operations_per_second"] / case["bytes_per_second"] for case in kernels]
    ridge = peak / bandwidth
    left, right = min(ridge / 8, min(intensities) / 2), max(4 * ridge, 2 * max(intensities))
    axes.plot([ridge, right], [peak, peak], color=GREY, label=f"Peak: {rounded(peak)} GFLOP/s")
    axes.plot(
        [left, ridge], [left * bandwidth, peak], "--", color=GREY, label=f"Memory: {rounded(bandwidth)} GB/s"
    )
    for case, intensity, style in zip(kernels, intensities, styles(), strict=False):
        rate = case["operations_per_second"] / 1e9
        axes.errorbar([intensity], [rate], rate_errors([case], [rate]), ls="", label=_label(case), **style)
        figures = map(rounded, (intensity, rate, peak, bandwidth))
        section.table.rows.append([setting(run), workload(case), *figures, note(case)])
    lowest = min(left * bandwidth, *(case["operations_per_second"] / 1.3e9 for case in kernels))
    highest = max(peak, *(case["operations_per_second"] / 1e9 for case in kernels))
    axes.set(xlim=(left, right), ylim=(lowest, 1.5 * highest))
    axes.set(xlabel="Intensity (FLOP a byte)", ylabel="Rate (GFLOP/s)")
    logarithmic(axes)


def roofline(runs: list[Run]) -> Iterator[Section]:
    headings = ["Operations a byte", "G operations/s", "Peak G operations/s", "Memory (GB/s)"]
    section = Section(
        "roofline",
        "Roofline",
        "Each roof is the best loop that any of these runs timed on the same hardware and layout: multiply-adds for the "
        "peak, and the ceiling or STREAM for memory. Operations are the formulas' floating-point ones; their integer "
        "and comparing work uses the same units and is not counted.",
        Table(["Platform", "Kernel", *headings, "Note"]),
    )
    drawn = set()
    pairs = [(run, case) for run in runs for case in run.cases if not run.layout_warnings]
    for machine in grouped(pairs, lambda pair: (pair[0].platform.only(HARDWARE), pair[0].layout)).values():
        bandwidth = _bandwidth(machine)
        for (_, precision), group in grouped(machine, lambda p: (p[0].platform, p[1]["precision"])).items():
            peaks = [p for p in machine if p[1]["metric"] == "multiply-add" and p[1]["precision"] == precision]
            peak, kernels = _best_rate(peaks, "operations_per_second"), _kernels([case for _, case in group])
            if peak and bandwidth and kernels:
                _draw(section, group[0][0], peak, bandwidth, kernels)
                drawn |= {case["suite"] for case in kernels}
    if others := sorted({case["suite"] for _, case in pairs} - drawn - {"machine"}):
        section.notes.append(
            f"Left out: {', '.join(others)}. A roofline needs a count of both bytes and floating-point operations."
        )
    if section.charts:
        yield section
