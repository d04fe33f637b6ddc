"""The cases of a side, pooled only where they are the same work on the same platform and layout."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.facts import Facts, differing, grouped
from metrikos.tools.platforms import HARDWARE, qualifiers
from metrikos.tools.results import Entry, Run, load_all
from metrikos.tools.workloads import differences

PLACE = (*HARDWARE, "backend", "isa", "build", "layout")
"""What a study or a folder of runs varies on purpose."""


@dataclass
class Sample:
    """One case in one run. It has no times if its value was wrong."""

    run: Run
    entry: Entry
    times: list[float]

    @property
    def setup(self) -> Facts:
        peer = self.entry["implementation"] if self.entry["role"] in ("peer", "baseline") else None
        return Facts(self.run.platform | {"layout": self.run.layout, "peer": peer})

    @property
    def ceiling_times(self) -> list[float]:
        keys = ("kind", "work", "cold")
        return [
            time
            for case in self.run.cases
            if case["role"] == "ceiling" and all(case.get(k, False) == self.entry.get(k, False) for k in keys)
            for time in case["times"]
        ]


@dataclass(eq=False)
class Pool:
    """The samples of one case, with one work and one setup."""

    name: str
    label: str
    """What tells it from the side's other pools of that name."""
    work: Facts
    setup: Facts
    samples: list[Sample]


@dataclass
class Side:
    letter: str
    path: Path
    runs: list[Run]
    unfinished: list[str]

    def pools(self, with_places: bool) -> dict[Hashable, list[Pool]]:
        """By kind, variant and parameters. `with_places` puts the build and the layout in every label."""

        def place(sample: Sample) -> str:
            run = sample.run
            words = [str(run.point.get("build", run.context["backend"])), run.layout]
            return ", ".join(words + [f"simulated with {run.network}"] * run.is_simulated) * with_places

        def of_name(samples: list[Sample]) -> list[Pool]:
            keys, pools = differences(sample.entry["work"] for sample in samples), []
            for (name, work, words), group in grouped(
                samples, lambda s: (s.entry["run_name"], s.entry["work"], place(s))
            ).items():
                setups = grouped(group, lambda sample: sample.setup)
                for setup, more in qualifiers(setups).items():
                    label = ", ".join(filter(None, (work.text(keys), words, more)))
                    pools.append(Pool(name, label, work, setup, setups[setup]))
            return pools

        samples = (Sample(run, e, e.get("times", [])) for run in self.runs for e in run.cases + run.failed)
        pools = [
            pool
            for group in grouped(samples, lambda s: s.entry["run_name"]).values()
            for pool in of_name(group)
        ]
        return grouped(pools, lambda pool: tuple(map(pool.samples[0].entry.get, ("kind", "variant", "tuning"))))


def read_side(number: int, path: Path) -> Side:
    runs, absent = load_all(path)
    if not runs:
        raise UsageError(f"{path} holds no finished results")
    unfinished = [str(run.folder) for run in runs if not run.context["complete"]] + [a.name for a in absent]
    return Side(chr(ord("A") + number), path, runs, unfinished)


def pairs_of(a: list[Pool], b: list[Pool]) -> list[tuple[Pool, Pool]]:
    """Pairs each of B's pools with the most similar of A's that agree in the keys of PLACE. If none agree, the
    layout is enough; and if the sides share no layout, any two are paired."""
    for keys in (PLACE, ("layout", "network"), ()):
        pairs = []
        for after in b:
            near = [before for before in a if before.setup.only(keys) == after.setup.only(keys)]
            apart = [len(differing([before.setup, after.setup])) for before in near]
            pairs += [
                (before, after) for before, distance in zip(near, apart, strict=True) if distance == min(apart)
            ]
        if pairs:
            return pairs
    return []
