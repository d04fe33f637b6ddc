"""Fails the hosts that are slow or wrong, or whose results are missing or partial."""

import argparse
import sys
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.check import outputs
from metrikos.tools.check.fleet import mutual_limits, reference_limits
from metrikos.tools.check.reference import read_reference, reference_text
from metrikos.tools.check.verdicts import Finding, judge
from metrikos.tools.files import replace_file, write_json
from metrikos.tools.results import Absence, Run, load_all, unify


def _write_reference(file: Path, runs: list[Run], absent: list[Absence], tolerance: float) -> list[Finding]:
    """Runs that stand out do not widen the limits. The findings are those against the new limits."""
    machines = reference_limits(runs, tolerance)
    if runs and not machines and not any(run.failed for run in runs):
        raise UsageError("these runs have no case to set a limit for; peers get none")
    if absent or not all(run.is_done for run in runs):
        print(f"metrikos: {file} is not written: it needs runs that are whole and right", file=sys.stderr)
        return judge(runs, absent, mutual_limits(runs, tolerance), tolerance)
    replace_file(file, reference_text(machines))
    cases = sum(len(machine.cases) for machine in machines)
    print(
        f"metrikos: {file} has limits for {cases} case(s) on {len(machines)} kind(s) of machine",
        file=sys.stderr,
    )
    return judge(runs, absent, machines, tolerance)


def main(arguments: argparse.Namespace) -> int:
    new, tolerance = arguments.write_reference, 1 + arguments.threshold / 100
    if new and new.is_file() and not arguments.force:
        raise UsageError(f"{new} exists; --force replaces it")
    given = read_reference(arguments.reference) if arguments.reference else None
    found = list(map(load_all, arguments.results))
    runs = [run for group, _ in found for run in group]
    absent = [absence for _, group in found for absence in group]
    unify(runs)
    if new:
        findings = _write_reference(new, runs, absent, tolerance)
    else:
        findings = judge(runs, absent, given or mutual_limits(runs, tolerance), tolerance)
    if arguments.json:
        write_json(arguments.json, outputs.document(findings))
    if arguments.junit:
        replace_file(arguments.junit, outputs.junit(findings))
    print(outputs.text(findings), end="")
    return int(any(finding.failed for finding in findings))
