"""Checking runs against limits."""

from collections.abc import Iterator
from dataclasses import dataclass

from metrikos.tools.check.fleet import is_checked, subject_of
from metrikos.tools.check.reference import HARDWARE, CaseKey, Machine, kind_of
from metrikos.tools.facts import grouped
from metrikos.tools.hosts import host_ratios, periods
from metrikos.tools.results import Absence, Entry, Run
from metrikos.tools.table import rounded, share
from metrikos.tools.workloads import differences, plain_name

WHOLE_RUN = "(the run)"


@dataclass
class Finding:
    host: str
    run: str
    case: str
    verdict: str
    """passed or unchecked; or a failure: slow, wrong, missing, partial or mismatch."""
    message: str = ""
    time_ms: float | None = None
    max_ms: float | None = None
    noisy: bool = False
    simulated: bool = False

    @property
    def failed(self) -> bool:
        return self.verdict not in ("passed", "unchecked")


def _about(run: Run, case: str, verdict: str, message: str = "") -> Finding:
    return Finding(run.host, str(run.folder), case, verdict, message, simulated=run.is_simulated)


def _breaches(case: Entry, limits: dict[str, float]) -> Iterator[str]:
    time, typical = case["real_time"], limits.get("typical_ms")
    if time > limits.get("max_ms", time):
        usual = f", and {time / typical:.2f} times the typical time" if typical else ""
        yield f"{rounded(time)} ms is over the limit of {rounded(limits['max_ms'])} ms{usual}"
    for key, figure, unit in (
        ("min_gb_s", "bytes_per_second", "GB/s"),
        ("min_gflop_s", "operations_per_second", "GFLOP/s"),
    ):
        if (rate := (case[figure] or 0) / 1e9) < limits.get(key, 0):
            yield f"{rounded(rate) if rate else 'no'} {unit} is under the limit of {limits[key]:g} {unit}"
    if (case["ceiling_fraction"] or 0) < limits.get("min_share", 0):
        yield f"{share(case['ceiling_fraction']) or 'no share'} of the ceiling is under the limit of {limits['min_share']:.0%}"


def _slowing(case: Entry, tolerance: float) -> Iterator[str]:
    """A soak test is slow if any later period is, whatever its median."""
    times = periods(case)
    if (ratio := max(times) / times[0]) > tolerance:
        yield f"in part {times.index(max(times)) + 1} of {len(times)} of the soak test, a call took {ratio:.2f} times as long as in the first"


def _of_case(run: Run, case: Entry, limits: dict[str, float], tolerance: float) -> Iterator[Finding]:
    is_ours = is_checked(case)
    faults = [*_breaches(case, limits), *(_slowing(case, tolerance) if run.is_soak and is_ours else [])]
    ratios = host_ratios(case) if is_ours else {}
    stragglers = {host: ratio for host, ratio in ratios.items() if ratio > tolerance}
    for host, ratio in stragglers.items():
        message = f"it took {ratio:.2f} times as long as the run's other hosts or devices"
        yield Finding(
            host,
            str(run.folder),
            case["run_name"],
            "slow",
            "; ".join([message, *faults]),
            case["host_times"][host],
        )
    if not stragglers and (is_ours or limits):
        is_judged = limits.keys() - {"typical_ms"} or ratios or run.is_soak
        finding = _about(run, case["run_name"], "slow" if faults else "passed" if is_judged else "unchecked")
        finding.time_ms, finding.max_ms, finding.noisy = (
            case["real_time"],
            limits.get("max_ms"),
            case.get("noisy", False) or case.get("busy", False),
        )
        finding.message = (
            "; ".join(
                faults + ["the machine was busy" if case.get("busy") else "the time is noisy"] * finding.noisy
            )
            if is_judged
            else "there is no limit for its time"
        )
        yield finding


def _machine_for(run: Run, machines: list[Machine]) -> tuple[Machine | None, str]:
    """The first that matches. Or else the nearest, if it has the same hardware, and how the run differs."""
    kind = kind_of(run)
    nearest = min(
        machines,
        key=lambda machine: (
            len(set(machine.differences(kind)) & HARDWARE.keys()),
            len(machine.differences(kind)),
        ),
    )
    keys = nearest.differences(kind)
    said = "; ".join(f"{key} is {kind[key]!r}, not {nearest.kind[key]!r}" for key in keys)
    return (
        (None, f"there are no limits for this kind of machine: {said}")
        if keys & HARDWARE.keys()
        else (nearest, said)
    )


def _missing(runs: list[Run], machine: Machine) -> Iterator[Finding]:
    present = grouped(
        ((run, c) for run in runs for c in run.cases + run.failed), lambda p: plain_name(CaseKey.of(p[1]).name)
    )
    for expected in machine.cases:
        named = present.get(plain_name(expected.name), [])
        if any(expected.covers(case) for _, case in named):
            continue
        others = [
            (run, case) for run, case in named if not any(candidate.covers(case) for candidate in machine.cases)
        ]
        if others and expected.work is not None:
            run, case = others[0]
            keys = differences([case["work"], expected.work])
            message = f"different work: {case['work'].text(keys)}, not {expected.work.text(keys)}"
            yield _about(run, expected.name, "mismatch", message)
        else:
            suite = expected.name.split("/")[0]
            candidate = next((run for run in runs if suite in run.context["config"]["suites"]), runs[-1])
            yield _about(candidate, expected.name, "missing", "it was not measured")


def judge(runs: list[Run], absent: list[Absence], machines: list[Machine], tolerance: float) -> list[Finding]:
    findings = [Finding(a.name, str(a.folder), WHOLE_RUN, "missing", a.why) for a in absent]
    matched: list[tuple[Machine, Run]] = []
    for run in runs:
        machine, mismatch = _machine_for(run, machines)
        if mismatch:
            findings.append(_about(run, WHOLE_RUN, "mismatch", mismatch))
        if not run.context["complete"]:
            findings.append(_about(run, WHOLE_RUN, "partial", "it stopped early, or is still going"))
        elif not run.cases and not run.failed:
            findings.append(_about(run, WHOLE_RUN, "missing", "it measured no case"))
        findings += [
            _about(run, e["run_name"], "wrong", e.get("error_message", "wrong value")) for e in run.failed
        ]
        for case in run.cases:
            findings += _of_case(run, case, machine.limits(case) if machine else {}, tolerance)
        matched += [(machine, run)] if machine else []
    for (machine, _), pairs in grouped(matched, lambda pair: (pair[0], subject_of(pair[1]))).items():
        findings += _missing([run for _, run in pairs], machine)
    return findings
