"""Pairing the cases of each later side with those of A."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.compare.ratios import DRIFT, ratio_of, verdict_of
from metrikos.tools.results import Entry, Run, grouped, load_all
from metrikos.tools.table import Table

_MOST_DRIFT = 1.5
"""A read ceiling that moved by more than this shows a machine that has changed, not one that drifts."""
_CONTEXT = [
    "simulated",
    "commit",
    "compiler",
    "flags",
    "kokkos",
    "mpi",
    "hdf5",
    "backend",
    "isa",
    "cpu",
    "gpu",
    "hosts",
    "ranks",
    "threads",
    "binding",
    "warnings",
    "complete",
]


@dataclass
class Sample:
    """One case in one run. It has no times if its value was wrong."""

    run: Run
    entry: Entry
    times: list[float]

    @property
    def ceiling_times(self) -> list[float]:
        keys = ("suite", "metric", "workload", "precision", "n", "cold")
        return [
            time
            for case in self.run.cases
            if case["role"] == "ceiling" and all(case.get(k, False) == self.entry.get(k, False) for k in keys)
            for time in case["times"]
        ]


@dataclass
class Side:
    letter: str
    path: Path
    runs: list[Run]
    unfinished: list[str]

    def samples(self, labelled: bool) -> dict[str, list[Sample]]:
        """By the case's name, with its build and layout where a side has several."""

        def name(sample: Sample) -> str:
            run = sample.run
            place = [str(run.point.get("build", run.context["backend"])), run.layout]
            place += [f"simulated with {run.network}"] * run.is_simulated
            return str(sample.entry["run_name"]) + (f" [{', '.join(place)}]" if labelled else "")

        return grouped(
            (Sample(run, e, e.get("times", [])) for run in self.runs for e in run.cases + run.failed), name
        )


@dataclass
class Row:
    """One case of a later side against A. Times are in ms."""

    side: str
    case: str
    host: str
    """Empty unless the side has the case on several hosts."""
    verdict: str
    a_time: float | None
    time: float | None
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    drift: float | None = None

    @property
    def has_too_few_rounds(self) -> bool:
        return self.ratio is not None and self.low is None


@dataclass
class Comparison:
    differences: Table
    rows: list[Row]
    warnings: list[str] = field(default_factory=list)


def read_side(number: int, path: Path) -> Side:
    runs, absent = load_all(path)
    if not runs:
        raise UsageError(f"{path} holds no finished results")
    unfinished = [str(run.folder) for run in runs if not run.context["complete"]] + [a.name for a in absent]
    return Side(chr(ord("A") + number), path, runs, unfinished)


def _pooled(samples: list[Sample]) -> list[float]:
    """No times if any value was wrong, so that good runs cannot hide a wrong one."""
    return [time for sample in samples for time in sample.times] if all(s.times for s in samples) else []


def _drift(a: list[Sample], b: list[Sample]) -> float | None:
    """The ratio of the read ceilings, where all runs are of one host and layout and it is small enough."""
    if len({(s.run.host, s.run.platform, s.run.layout) for s in a + b}) > 1:
        return None
    before, after = ([time for sample in side for time in sample.ceiling_times] for side in (a, b))
    drift = ratio_of(before, after).value if before and after else math.inf
    return drift if 1 / _MOST_DRIFT <= drift <= _MOST_DRIFT else None


def _row(letter: str, name: str, host: str, a: list[Sample], b: list[Sample], limit: float) -> Row:
    before, after = _pooled(a), _pooled(b)
    row = Row(
        letter, name, host, "", *(statistics.median(times) if times else None for times in (before, after))
    )
    if b and not after:
        row.verdict = f"wrong value in {letter}"
    elif not a or not b:
        row.verdict = f"only in {'A' if a else letter}"
    elif not before:
        row.verdict = "wrong value in A"
    else:
        ratio, row.drift = ratio_of(before, after), _drift(a, b)
        row.ratio = ratio.value
        row.low, row.high = (ratio.low, ratio.high) if ratio.low > 0 else (None, None)
        is_drift = row.drift and b[0].entry["role"] == "ceiling"
        row.verdict = DRIFT if is_drift else verdict_of(ratio, limit, row.drift or 1)
    return row


def _rows(letter: str, a: dict[str, list[Sample]], b: dict[str, list[Sample]], limit: float) -> Iterator[Row]:
    """Each of B's hosts is judged apart: against itself if A has it, and otherwise against all of A."""
    for name in a | b:
        before, after = (grouped(side.get(name, []), lambda sample: sample.run.host) for side in (a, b))
        several = len(after) > 1 or (len(before) > 1 and bool(before.keys() & after.keys()))
        hosts = before | after if several and after.keys() <= before.keys() else after
        for host in hosts or [""]:
            own = before.get(host, a.get(name, []))
            yield _row(letter, name, host if several else "", own, after.get(host, []), limit)


def _differences(sides: list[Side]) -> Table:
    def setting(run: Run, suite: str) -> Entry:
        table = run.context["config"].get(suite)
        return table if isinstance(table, dict) else {}

    table = Table(["Differs", *(side.letter for side in sides)])
    for key in _CONTEXT:
        values = [sorted({str(run.context.get(key, False)) for run in side.runs}) for side in sides]
        if any(own != values[0] for own in values):
            more = [f" and {len(own) - 3} more" if len(own) > 3 else "" for own in values]
            table.rows.append(
                [key, *(" | ".join(own[:3]) + rest for own, rest in zip(values, more, strict=True))]
            )
    firsts = [side.runs[0] for side in sides]
    for suite in sorted(set.intersection(*(set(run.context["config"]["suites"]) for run in firsts))):
        for key in setting(firsts[0], suite):
            if len(set(texts := [str(setting(run, suite).get(key)) for run in firsts])) > 1:
                table.rows.append([f"{suite}.{key}", *texts])
    return table


def _listed(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def compare(sides: list[Side], limit: float) -> Comparison:
    labelled = any(len({(r.point.get("build"), r.platform, r.layout) for r in side.runs}) > 1 for side in sides)
    comparison, a = Comparison(_differences(sides), []), sides[0].samples(labelled)
    for side in sides[1:]:
        b = side.samples(labelled)
        if not a.keys() & b.keys():
            raise UsageError(f"{sides[0].path} and {side.path} have no case in common")
        rows = list(_rows(side.letter, a, b, limit))
        comparison.rows += rows
        if lacking := [f"{r.case} on {r.host}" if r.host else r.case for r in rows if r.verdict == "only in A"]:
            comparison.warnings.append(
                f"{side.letter} lacks {len(lacking)} of A's cases, which are not compared: {_listed(lacking)}."
            )
    if few := [row.case for row in comparison.rows if row.has_too_few_rounds]:
        comparison.warnings.append(f"A verdict takes five rounds a side, which these lack: {_listed(few)}.")
    for side in sides:
        if side.unfinished:
            comparison.warnings.append(f"{side.letter} is partial. Not finished: {_listed(side.unfinished)}.")
        if any(run.is_simulated for run in side.runs):
            comparison.warnings.append(
                f"{side.letter} has simulated runs, whose times are not a real machine's."
            )
    return comparison
