"""The verdict on each case of each later side, against A."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from metrikos.tools import UsageError
from metrikos.tools.compare.ratios import DRIFT, ratio_of, verdict_of
from metrikos.tools.compare.sides import PLACE, Pool, Sample, Side, pairs_of
from metrikos.tools.facts import grouped, text_of
from metrikos.tools.results import Entry, Run, unify
from metrikos.tools.table import Table
from metrikos.tools.workloads import differences

LACKING = ("only in A", "different work")
"""The verdicts on a case of A that a later side does not have."""
_MOST_DRIFT = 1.5
"""A read ceiling that moved by more than this shows a machine that has changed, not one that drifts."""
_CONTEXT = [
    "simulated",
    "program",
    "program_checksum",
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
    differs: str = ""
    """How the work differs, if it does."""

    @property
    def has_too_few_rounds(self) -> bool:
        return self.ratio is not None and self.low is None


@dataclass
class Comparison:
    differences: Table
    rows: list[Row]
    warnings: list[str] = field(default_factory=list)


def _pooled(samples: list[Sample]) -> list[float]:
    """No times if any value was wrong, so that good runs cannot hide a wrong one."""
    return [time for sample in samples for time in sample.times] if all(s.times for s in samples) else []


def _median(times: list[float]) -> float | None:
    return statistics.median(times) if times else None


def _drift(a: list[Sample], b: list[Sample]) -> float | None:
    """The ratio of the read ceilings, where all runs are of one host and layout and it is small enough."""
    if len({(s.run.host, s.setup.only(PLACE)) for s in a + b}) > 1:
        return None
    before, after = ([time for sample in side for time in sample.ceiling_times] for side in (a, b))
    drift = ratio_of(before, after).value if before and after else math.inf
    return drift if 1 / _MOST_DRIFT <= drift <= _MOST_DRIFT else None


def _row(letter: str, name: str, host: str, a: list[Sample], b: list[Sample], limit: float) -> Row:
    before, after = _pooled(a), _pooled(b)
    row = Row(letter, name, host, "", _median(before), _median(after))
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


def _title(*pools: Pool) -> str:
    labels = " against ".join(dict.fromkeys(pool.label for pool in reversed(pools) if pool.label))
    return pools[-1].name + (f" [{labels}]" if labels else "")


def _by_host(letter: str, name: str, a: list[Sample], b: list[Sample], limit: float) -> Iterator[Row]:
    """Each of B's hosts is judged apart: against itself if A has it, and otherwise against all of A."""
    before, after = (grouped(side, lambda sample: sample.run.host) for side in (a, b))
    several = len(after) > 1 or (len(before) > 1 and bool(before.keys() & after.keys()))
    hosts = before | after if several and after.keys() <= before.keys() else after
    for host in hosts or [""]:
        yield _row(letter, name, host if several else "", before.get(host, a), after.get(host, []), limit)


def _rows(letter: str, a: list[Pool], b: list[Pool], limit: float) -> Iterator[Row]:
    """For the pools of one kind and variant."""
    ours, theirs = (grouped(side, lambda pool: pool.work) for side in (a, b))
    pairs = [pair for work in ours for pair in pairs_of(ours[work], theirs.get(work, []))]
    for before, after in pairs:
        yield from _by_host(letter, _title(before, after), before.samples, after.samples, limit)
    unlike = pairs_of([p for p in a if p.work not in theirs], [p for p in b if p.work not in ours])
    for before, after in unlike:
        keys = differences([before.work, after.work])
        differs = f"A has {before.work.text(keys)}, and {letter} has {after.work.text(keys)}"
        times = _pooled(before.samples), _pooled(after.samples)
        verdict = "different work" if times[1] else f"wrong value in {letter}"
        a_time, time = map(_median, times)
        yield Row(letter, _title(before, after), "", verdict, a_time, time, differs=differs)
    used = {after for _, after in pairs + unlike}
    # Of several builds in one of A's places, B is compared with the most similar, and does not lack the others.
    places = {(before.work, before.setup.only(PLACE)) for before, _ in pairs + unlike}
    for pool in (pool for pool in a if (pool.work, pool.setup.only(PLACE)) not in places):
        yield from _by_host(letter, _title(pool), pool.samples, [], limit)
    for pool in (pool for pool in b if pool not in used):
        yield from _by_host(letter, _title(pool), [], pool.samples, limit)


def _differences(sides: list[Side]) -> Table:
    def setting(run: Run, suite: str) -> Entry:
        table = run.context["config"].get(suite)
        return table if isinstance(table, dict) else {}

    table = Table(["Differs", *(side.letter for side in sides)])
    for key in _CONTEXT:
        values = [sorted({text_of(run.context.get(key, "")) for run in side.runs}) for side in sides]
        if any(side_values != values[0] for side_values in values):
            more = [
                f" and {len(side_values) - 3} more" if len(side_values) > 3 else "" for side_values in values
            ]
            table.rows.append(
                [
                    key,
                    *(
                        " | ".join(side_values[:3]) + rest
                        for side_values, rest in zip(values, more, strict=True)
                    ),
                ]
            )
    firsts = [side.runs[0] for side in sides]
    for suite in sorted(set.intersection(*(set(run.context["config"]["suites"]) for run in firsts))):
        for key in setting(firsts[0], suite):
            if len(set(texts := [text_of(setting(run, suite).get(key, "")) for run in firsts])) > 1:
                table.rows.append([f"{suite}.{key}", *texts])
    return table


def _listed(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _warnings(side: Side, rows: list[Row]) -> Iterator[str]:
    if lacking := [f"{r.case} on {r.host}" if r.host else r.case for r in rows if r.verdict == "only in A"]:
        yield f"{side.letter} lacks {len(lacking)} of A's cases, which are not compared: {_listed(lacking)}."
    for differs, group in grouped((row for row in rows if row.differs), lambda row: row.differs).items():
        yield f"{len(group)} case(s) are different work, and are not compared: {differs}."
    if side.unfinished:
        yield f"{side.letter} is partial. Not finished: {_listed(side.unfinished)}."
    if busy := [str(run.folder) for run in side.runs if any(case.get("busy") for case in run.cases)]:
        yield f"{side.letter} was timed on a busy machine, in {_listed(busy)}."
    if any(run.is_simulated for run in side.runs):
        yield f"{side.letter} has simulated runs, whose times are not a real machine's."


def compare(sides: list[Side], limit: float) -> Comparison:
    unify([run for side in sides for run in side.runs])
    with_places = any(len({(r.platform.only(PLACE), r.layout) for r in side.runs}) > 1 for side in sides)
    comparison = Comparison(_differences(sides), [], list(_warnings(sides[0], [])))
    a = sides[0].pools(with_places)
    for side in sides[1:]:
        b = side.pools(with_places)
        if not a.keys() & b.keys():
            raise UsageError(f"{sides[0].path} and {side.path} have no case in common")
        rows = [row for key in a | b for row in _rows(side.letter, a.get(key, []), b.get(key, []), limit)]
        comparison.rows += rows
        comparison.warnings += _warnings(side, rows)
    if few := [row.case for row in comparison.rows if row.has_too_few_rounds]:
        comparison.warnings.append(f"A verdict takes five rounds a side, which these lack: {_listed(few)}.")
    return comparison
