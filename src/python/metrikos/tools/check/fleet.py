"""Limits that are taken from the runs themselves."""

import statistics
from collections import Counter

from metrikos.tools import UsageError
from metrikos.tools.check.reference import BUILD, HARDWARE, CaseKey, Machine, kind_of
from metrikos.tools.facts import Facts, differing, grouped
from metrikos.tools.results import Entry, Run

_WIDEST = 1.5
"""However scattered the hosts are, one that takes this many times as long stands out."""
_MARGIN = 1.05
"""Headroom in a reference file over the slowest run that is no outlier."""
_SIGMA_PER_MAD = 1.4826
"""A normal distribution's standard deviation over its median absolute deviation."""


def is_checked(case: Entry) -> bool:
    """Peers are other people's code, and their speed says little of a node."""
    return case["role"] in ("ours", "ceiling")


def _kinds(runs: list[Run]) -> list[list[Run]]:
    """The runs of each kind of machine, those on the most hosts first.

    A kind is dropped when more hosts of the same hardware ran its cases with another setup, and its own hosts
    never did: they have lost cores or an instruction set, or ran another build.
    The points of a scaling study differ on purpose.
    """

    def hosts(group: list[Run]) -> set[str]:
        return {run.host for run in group}

    def names(group: list[Run]) -> set[str]:
        return {case["run_name"] for run in group for case in run.cases}

    def is_stray(group: list[Run], usual: list[Run]) -> bool:
        return (
            all(kind_of(group[0])[key] == kind_of(usual[0])[key] for key in HARDWARE)
            and len(hosts(group)) < len(hosts(usual))
            and not hosts(group) & hosts(usual)
            and bool(names(group) & names(usual))
            and all(run.point in (other.point for other in usual) for run in group)
        )

    kinds = sorted(
        grouped(runs, lambda run: tuple(kind_of(run).values())).values(), key=lambda group: -len(hosts(group))
    )
    return [group for group in kinds if not any(is_stray(group, usual) for usual in kinds)]


def _samples(runs: list[Run]) -> dict[CaseKey, list[float]]:
    """Each case's time on each host or, if there is one host, in each run."""
    samples = {}
    pairs = [(run, case) for run in runs for case in run.cases if is_checked(case)]
    for name, group in grouped(pairs, lambda pair: CaseKey.of(pair[1])).items():
        hosts = grouped(group, lambda pair: pair[0].host).values()
        parts = hosts if len(hosts) > 1 else [[pair] for pair in group]
        samples[name] = [statistics.median(case["real_time"] for _, case in part) for part in parts]
    return samples


def _outlier_limit(times: list[float], tolerance: float) -> float:
    """Past the tolerance, and past three robust standard deviations of the hosts."""
    typical = statistics.median_low(times)
    deviation = _SIGMA_PER_MAD * statistics.median_low(abs(time / typical - 1) for time in times)
    return typical * max(tolerance, min(1 + 3 * deviation, _WIDEST))


def subject_of(run: Run) -> str:
    """What must have every case between its runs: a host, or a study whose points land on any hosts."""
    return str(run.point["study"]) if run.point and not run.point.get("each_node") else run.host


def mutual_limits(runs: list[Run], tolerance: float) -> list[Machine]:
    """Limits from the runs of each kind of machine. A case is expected if at least half of the hosts have it."""
    machines = []
    for group in _kinds(runs):
        subjects = grouped(group, subject_of).values()
        counts = Counter(
            name for part in subjects for name in {CaseKey.of(c) for run in part for c in run.cases}
        )
        machine = Machine(kind_of(group[0]))
        for name, times in _samples(group).items():
            if 2 * counts[name] >= len(subjects):
                limits = {
                    "max_ms": _outlier_limit(times, tolerance),
                    "typical_ms": statistics.median_low(times),
                }
                machine.cases[name] = limits if len(times) > 1 else {}
        machines.append(machine)
    return machines


def reference_limits(runs: list[Run], tolerance: float) -> list[Machine]:
    """The tolerance over the typical time, or more where a run that does not stand out needs it."""
    machines = mutual_limits(runs, tolerance)
    for same in grouped(machines, lambda machine: Facts(machine.kind).without(*BUILD)).values():
        if keys := differing(Facts(machine.kind) for machine in same):
            raise UsageError(f"limits come from one build, but these runs differ in {', '.join(keys)}")
    for machine in machines:
        cases = (case for run in runs if kind_of(run) == machine.kind for case in run.cases)
        by_name = grouped(cases, CaseKey.of)
        for name, limits in machine.cases.items():
            times = [case["real_time"] for case in by_name[name]]
            typical = limits.get("typical_ms", times[0])
            slowest = max(time for time in times if time <= limits.get("max_ms", time))
            machine.cases[name] = {"max_ms": max(tolerance * typical, _MARGIN * slowest), "typical_ms": typical}
    return [machine for machine in machines if machine.cases]
