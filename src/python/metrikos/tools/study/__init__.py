"""Runs or submits what a scaling study still lacks."""

import argparse
import dataclasses
import fcntl
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.results import FORMAT_VERSION, finished_attempt
from metrikos.tools.study.config import read_study
from metrikos.tools.study.jobs import Jobs
from metrikos.tools.study.points import Point, points_of
from metrikos.tools.table import Table

States = dict[str, tuple[str, str]]


def _cause(log: Path) -> str:
    """Our own error, or else the first thing that the launcher or the scheduler said."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip("- \t")]
    for line in lines:
        if line.startswith("metrikos: error: "):
            return line.removeprefix("metrikos: error: ")
    said = [f"{line:.100} - " for line in lines if not line.startswith("metrikos: ")]
    return f"{said[0] if said else ''}see {log}"


def _state(jobs: Jobs, point: Point, queued: set[str]) -> tuple[str, str]:
    folder = jobs.out / point.folder
    if run := finished_attempt(folder):
        return "done", "; ".join(run.context["warnings"])
    if jobs.name(point) in queued:
        return "queued", ""
    if jobs.log(point).exists():
        return "failed", _cause(jobs.log(point))
    if not folder.exists() and folder.parent.exists():
        return "changed", "the config or the program differs from when it was started"
    return "to do", ""


def _states(jobs: Jobs, points: list[Point], queued: set[str]) -> States:
    return {point.name: _state(jobs, point, queued) for point in points}


def _show(states: States) -> int:
    counts = Counter(state for state, _ in states.values())
    print(Table(["Point", "State", ""], [[name, *state] for name, state in states.items()]).text())
    print(", ".join(f"{count} {state}" for state, count in counts.items()))
    return 1 if counts["failed"] else 0


def _complaint(program: str, point: Point) -> str | None:
    """What the program finds wrong with the point's config: "" for nothing, and None if it does not start."""
    command = [program, "run", "--check", *(f"--set={each}" for each in point.assignments)]
    try:
        checked = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError:
        return None
    _, refused, message = checked.stderr.partition("metrikos: error: ")
    return message.strip() if refused else "" if checked.returncode == 0 else None


def _check_configs(points: list[Point]) -> None:
    """A misspelt key is found now, not after a night in the queue."""
    own = os.environ["METRIKOS_BINARY"]
    for point in {(point.program, point.suite): point for point in points}.values():
        complaint = _complaint(point.program, point)
        # A build for the compute nodes may not start here. This program can stand in if it has the suite.
        if complaint is None and not _complaint(
            own, dataclasses.replace(point, assignments=[f"suites={point.suite}"])
        ):
            complaint = _complaint(own, point)
        if complaint:
            raise UsageError(f"under [run], for the build {point.build}: {complaint}")
        if complaint is None:
            print(
                f"metrikos: the build {point.build} does not start here, so run.{point.suite} is not checked",
                file=sys.stderr,
            )


def _lock(out: Path) -> int:
    if (
        out.exists()
        and not (out / ".lock").exists()
        and not (out / "study.json").exists()
        and any(out.iterdir())
    ):
        raise UsageError(f"{out} exists and is not a study's folder")
    out.mkdir(parents=True, exist_ok=True)
    lock = os.open(out / ".lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UsageError(f"the study in {out} is being run or submitted by another process") from None
    return lock


def _dry_run(jobs: Jobs, points: list[Point]) -> None:
    left = [point for point in points if not finished_attempt(jobs.out / point.folder)]
    for point in left:
        print(f"# ---- {point.name}\n{jobs.script(point)}")
    hours = sum(point.nodes for point in left) * jobs.machine.hours
    print(
        f"{len(left)} of {len(points)} points to run: at most {hours:,.1f} node-hours, at {jobs.machine.time_limit} each"
    )


def main(arguments: argparse.Namespace) -> int:
    study, machine = read_study(arguments.file)
    points = points_of(study, machine)
    out = arguments.out or Path("results") / arguments.file.stem
    jobs = Jobs(machine, out, arguments.file.parent)
    if arguments.status:
        return _show(_states(jobs, points, jobs.queued()))
    _check_configs(points)
    if arguments.dry_run:
        _dry_run(jobs, points)
        return 0
    lock = _lock(out)
    states = _states(jobs, points, jobs.queued())
    if (changed := sum(state == "changed" for state, _ in states.values())) and not arguments.redo:
        raise UsageError(
            f"the config or the program of {changed} point(s) in {out} has changed; --redo runs them again and keeps the old results on disk, or give another --out"
        )
    manifest = {
        "format_version": FORMAT_VERSION,
        "machine": dataclasses.asdict(machine),
        "points": [point.record() for point in points],
    }
    (out / ".study.json").write_text(json.dumps(manifest, indent=1) + "\n")
    (out / ".study.json").replace(out / "study.json")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwinds, which stops a local job
    left = [point for point in points if states[point.name][0] not in ("done", "queued")]
    for number, point in enumerate(left, 1):
        print(f"metrikos: {number} of {len(left)}, {point.name}: {jobs.start(point, lock)}", file=sys.stderr)
    print(f"metrikos: the study is in {out}; `metrikos report` draws it", file=sys.stderr)
    return _show(_states(jobs, points, jobs.queued()))
