"""Code divergence: how much of a variant's source differs between back ends."""

import itertools
import statistics
from collections.abc import Iterator

from metrikos.tools.report.sections import Section
from metrikos.tools.results import Run
from metrikos.tools.table import Table, percent, whole

_PARTS = {"CPU": {"all", "cpu"}, "CUDA": {"all", "gpu", "cuda"}, "HIP": {"all", "gpu", "hip"}}
"""The parts of the source that each back end runs."""


def distance(lines: dict[str, int], a: str, b: str) -> float:
    """Jaccard's: of the lines that either back end runs, the share that only one does."""
    either, both = (
        sum(lines.get(part, 0) for part in parts) for parts in (_PARTS[a] | _PARTS[b], _PARTS[a] & _PARTS[b])
    )
    return 1 - both / either if either else 0


def divergence(runs: list[Run]) -> Iterator[Section]:
    pairs = list(itertools.combinations(_PARTS, 2))
    table = Table(
        [
            "Suite",
            "Variant",
            *(f"Lines, {name}" for name in _PARTS),
            *(f"{a} and {b}" for a, b in pairs),
            "Divergence",
        ]
    )
    latest = {
        (case["suite"], case["variant"]): lines
        for run in sorted(runs, key=lambda run: run.context["date"])
        for case in run.cases
        if (lines := run.context.get("source_lines", {}).get(case["suite"], {}).get(case["variant"]))
    }
    for names, lines in latest.items():
        counts = (whole(sum(lines.get(part, 0) for part in parts)) for parts in _PARTS.values())
        distances = [distance(lines, *pair) for pair in pairs]
        table.rows.append([*names, *counts, *map(percent, distances), percent(statistics.mean(distances))])
    if table.rows:
        yield Section(
            "divergence",
            "Code divergence",
            "For two back ends, the share of their lines that only one of them runs. Divergence is the mean over the "
            "pairs: 0% is one source, and 100% a separate program for each. The lines are those of the newest run's "
            "build, counted by whole files, without blank lines and comments.",
            table,
        )
