"""The stored run of each workload, and the figures that it gives."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

from metrikos.tools.facts import grouped
from metrikos.tools.results import Entry, Run, load
from metrikos.tools.table import rounded
from publishing import REFERENCE

FAMILIES = {
    "Divergences of one array": ("default", "divergences", "f32", "hard-data"),
    "Small arrays, from Python": ("small",),
    "Divergences of rows": ("matrices",),
    "String similarity": ("words", "names", "addresses", "paragraphs", "people", "joins", "million"),
    "Pair counts": ("binnings", "mr19", "lattice"),
}
"""The runs of each family. The README's table and picture take in every workload of them."""
_OURS = ("tuned", "cold", "portable", "native", "naive", "python", "ceiling", "cold-ceiling")
_NEEDED = ("libmvec", "scipy", "numpy", "numba", "numkong")
"""Of the default run's peers. Its others need a GPU or a compiler of their own."""
_workload_of = itemgetter("title", "workload", "precision", "n")


@dataclass
class Figure:
    """A median, between the ends of its range or interval."""

    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def text(self, show: Callable[[float], str] = rounded) -> str:
        return f"{show(self.median)} ({show(min(self.values))} to {show(max(self.values))})"


@dataclass
class Workload:
    name: str
    cases: dict[str, Entry]
    """By variant."""

    @property
    def own(self) -> str:
        """The variant that stands for Metrikos: of those that the run has, the one with the least advantage."""
        return next(variant for variant in ("cold", "python", "tuned", "portable") if variant in self.cases)

    @property
    def size(self) -> str:
        case = self.cases[self.own]
        return f"{case['n']:,} {case['precision']}"

    def of(self, variant: str, key: str = "real_time") -> Figure:
        """With its 95% interval."""
        return Figure([self.cases[variant][key + end] for end in ("_low", "", "_high")])

    def ratio(self, slower: str, faster: str, scale: float = 1) -> Figure:
        """Its ends pair each interval's one end with the other's opposite."""
        times = zip(self.of(slower).values, reversed(self.of(faster).values), strict=True)
        return Figure([scale * above / below for above, below in times])

    def cores(self, variant: str) -> float:
        """How many it kept busy. A case that runs in the harness is charged for all."""
        case = self.cases[variant]
        return float(min(max(case["cores_used"] or case["omp_threads"], 1), case["omp_threads"]))

    def lead_over(self, peer: str) -> Figure:
        """Core for core, so a peer on fewer cores is credited with perfect scaling."""
        return self.ratio(peer, self.own, min(self.cores(peer) / self.cores(self.own), 1))

    def label(self, variant: str) -> str:
        return str(self.cases[variant]["implementation"])

    @property
    def peers(self) -> list[str]:
        return [variant for variant in self.cases if variant not in _OURS]

    @property
    def strongest_peer(self) -> str:
        return min(self.peers, key=lambda peer: self.lead_over(peer).median)

    @property
    def lead(self) -> Figure:
        return self.lead_over(self.strongest_peer)


def whole_run(plan: str) -> Run:
    """A peer that was asked for and not installed would make a lead seem larger, so it is refused."""
    (run,) = load(REFERENCE / plan)
    if not run.context["complete"]:
        raise SystemExit(f"{plan} is not complete")
    absent = [case for case in run.other["not_measured"] if plan != "default" or case["variant"] in _NEEDED]
    if lacking := [case for case in run.failed if case["variant"] in _OURS] + absent:
        raise SystemExit(f"{plan} has no time for {lacking[0]['implementation']}")
    return run


def workloads_of(run: Run) -> list[Workload]:
    return [
        Workload(
            ", ".join(filter(None, (title, data.replace("your data", run.folder.name)))),
            {case["variant"]: case for case in cases},
        )
        for (title, data, *_), cases in grouped(run.cases, _workload_of).items()
    ]


def workloads(*plans: str) -> list[Workload]:
    return [work for plan in plans for work in workloads_of(whole_run(plan))]


def by_lead(family: str) -> list[Workload]:
    """From the best to the worst."""
    return sorted(workloads(*FAMILIES[family]), key=lambda work: -work.lead.median)
