"""The stored runs of each workload, and the figures that they give."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

from metrikos.tools.facts import grouped
from metrikos.tools.results import Entry, Run, load
from metrikos.tools.table import rounded
from publishing import REFERENCE
from publishing.runs import REPEATS

FAMILIES = {
    "Divergences of one array": ("peers", "divergences", "f32", "hard-data"),
    "Small arrays, from Python": ("small",),
    "Divergences of rows": ("matrices",),
    "String similarity": ("words", "names", "addresses", "paragraphs"),
    "Pair counts": ("binnings", "mr19", "lattice"),
}
"""The runs of each family. The README's table and picture take in every workload of them."""
_OURS = ("tuned", "cold", "portable", "native", "naive", "python", "ceiling", "cold-ceiling")
_workload_of = itemgetter("title", "workload", "precision", "n")


@dataclass
class Figure:
    """One value from each run."""

    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def text(self, show: Callable[[float], str] = rounded) -> str:
        return f"{show(self.median)} ({show(min(self.values))} to {show(max(self.values))})"


@dataclass
class Workload:
    name: str
    runs: list[dict[str, Entry]]
    """Each run's cases, by variant."""

    @property
    def own(self) -> str:
        """The variant that stands for Metrikos: of those that the run has, the one with the least advantage."""
        return next(variant for variant in ("cold", "python", "tuned") if variant in self.runs[0])

    @property
    def size(self) -> str:
        case = self.runs[0][self.own]
        return f"{case['n']:,} {case['precision']}"

    def of(self, variant: str, key: str = "real_time") -> Figure:
        return Figure([run[variant][key] for run in self.runs])

    def ratio(self, slower: str, faster: str) -> Figure:
        """Each run's own ratio, which the machine's drift between runs does not touch."""
        return Figure([run[slower]["real_time"] / run[faster]["real_time"] for run in self.runs])

    def label(self, variant: str) -> str:
        return str(self.runs[0][variant]["implementation"])

    @property
    def peers(self) -> list[str]:
        return [variant for variant in self.runs[0] if variant not in _OURS]

    @property
    def fastest_peer(self) -> str:
        return min(self.peers, key=lambda peer: self.ratio(peer, self.own).median)

    @property
    def lead(self) -> Figure:
        return self.ratio(self.fastest_peer, self.own)


def _whole_runs(plan: str) -> list[Run]:
    """A peer that was not installed would make a lead seem larger, so it is refused."""
    runs = load(REFERENCE / plan)
    if len(runs) != REPEATS or not all(run.context["complete"] for run in runs):
        raise SystemExit(f"{plan} does not have {REPEATS} complete runs")
    for run in runs:
        lacking = [case for case in run.failed if case["variant"] in _OURS] + run.other["not_measured"]
        if lacking:
            raise SystemExit(f"{run.folder.name} has no time for {lacking[0]['implementation']}")
    return runs


def workloads(*plans: str) -> list[Workload]:
    found = []
    for plan in plans:
        cases = [(run, case) for run in _whole_runs(plan) for case in run.cases]
        for (title, data, *_), own in grouped(cases, lambda pair: _workload_of(pair[1])).items():
            runs = [
                {case["variant"]: case for _, case in pairs}
                for pairs in grouped(own, lambda pair: pair[0]).values()
            ]
            found.append(Workload(", ".join(filter(None, (title, data.replace("your data", plan)))), runs))
    return found


def by_lead(family: str) -> list[Workload]:
    """From the best to the worst."""
    return sorted(workloads(*FAMILIES[family]), key=lambda work: -work.lead.median)
