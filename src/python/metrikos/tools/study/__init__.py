"""Runs or submits what a scaling study still lacks."""

import argparse
import dataclasses
import json
import signal
import sys
from collections import Counter
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.results import FORMAT_VERSION, Absence, Run, attempts, finished_attempt, node_runs
from metrikos.tools.study.checks import check, with_defaults
from metrikos.tools.study.config import Study, read_study
from metrikos.tools.study.forecasts import forecast_own_inputs
from metrikos.tools.study.jobs import Jobs
from metrikos.tools.study.lock import Lock
from metrikos.tools.study.needs import Needs, describe, require_fit
from metrikos.tools.study.points import Point, is_program, points_of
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


def _finished_runs(folder: Path, point: Point) -> list[Run]:
    """All of the point's runs, or none."""
    found = node_runs(folder, point.ranks) if point.each_node else [finished_attempt(folder, point.ranks)]
    done = [item for item in found if isinstance(item, Run) and item.is_done]
    return done if len(done) == len(found) else []


def _failed_nodes(nodes: list[Run | Absence]) -> str:
    bad = [item for item in nodes if isinstance(item, Absence) or not item.is_done]
    names = ", ".join(item.folder.name for item in bad[:8]) + ", ..." * (len(bad) > 8)
    first, log = bad[0], Path(f"{bad[0].folder}.log")
    if isinstance(first, Run) and first.failed:
        why = f"a wrong value in {first.failed[0]['run_name']}"
    elif isinstance(first, Absence) and (first.folder / "summary.md").exists():
        why = first.why
    else:
        why = _cause(log) if log.exists() else "it was not started"
    return f"on {len(bad)} of {len(nodes)} nodes ({names}). {first.folder.name}: {why}"


def _state(jobs: Jobs, point: Point, queued: set[str]) -> tuple[str, str]:
    folder = jobs.out / point.folder
    if runs := _finished_runs(folder, point):
        return "done", "; ".join(dict.fromkeys(warning for run in runs for warning in run.context["warnings"]))
    if jobs.name(point) in queued:
        return "queued", ""
    if nodes := node_runs(folder, point.ranks):
        return "failed", _failed_nodes(nodes)
    if (last := next(attempts(folder), None)) and last.context["ranks"] != point.ranks:
        return "failed", f"it ran on {last.context['ranks']} rank(s), not {point.ranks}; check the launcher"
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


def _require_programs(study: Study, dry_run: bool) -> None:
    for name, path in study.builds.items():
        if is_program(path):
            continue
        missing = f"the build {name} has no program at {path}"
        if not dry_run:
            raise UsageError(missing)
        print(f"metrikos: {missing} yet, so its points' folders will have other names", file=sys.stderr)


def _require_study_folder(out: Path) -> None:
    names = [entry.name for entry in out.iterdir()] if out.exists() else []
    if names and not any(name == "study.json" or name.startswith(".lock") for name in names):
        raise UsageError(f"{out} exists and is not a study's folder")


def _dry_run(jobs: Jobs, left: list[Point], total: int, needs: dict[str, Needs]) -> None:
    for point in left:
        print(f"# ---- {point.name}\n{jobs.script(point)}")
    print(describe(jobs.machine, left, needs) if left else "", end="")
    hours = sum(point.nodes for point in left) * jobs.machine.hours
    print(
        f"{len(left)} of {total} points to run: at most {hours:,.1f} node-hours, at {jobs.machine.time_limit} each",
        flush=True,
    )


def _start_missing(jobs: Jobs, points: list[Point], needs: dict[str, Needs], redo: bool, lock: Lock) -> None:
    queued = jobs.queued()
    states = _states(jobs, points, queued)
    if (changed := sum(state == "changed" for state, _ in states.values())) and not redo:
        raise UsageError(
            f"the config or the program of {changed} point(s) in {lock.folder} has changed; --redo runs them again and keeps the old results on disk, or give another --out"
        )
    jobs.clear_scratch(queued)
    require_fit(jobs.machine, [point for point in points if states[point.name][0] != "done"], needs, jobs.out)
    manifest = {
        "format_version": FORMAT_VERSION,
        "machine": dataclasses.asdict(jobs.machine),
        "points": [point.record() for point in points],
    }
    (jobs.out / ".study.json").write_text(json.dumps(manifest, indent=1) + "\n")
    (jobs.out / ".study.json").replace(jobs.out / "study.json")
    left = [point for point in points if states[point.name][0] not in ("done", "queued")]
    for number, point in enumerate(left, 1):
        print(f"metrikos: {number} of {len(left)}, {point.name}: {jobs.start(point, lock)}", file=sys.stderr)


def main(arguments: argparse.Namespace) -> int:
    study, machine = read_study(arguments.file)
    _require_programs(study, arguments.dry_run and not arguments.status)
    points = points_of(study, machine)
    out = arguments.out or Path("results") / arguments.file.stem
    jobs = Jobs(machine, out, arguments.file.parent)
    if arguments.status:
        return _show(_states(jobs, points, jobs.queued()))
    points = [with_defaults(point) for point in points]
    needs = check(points)
    if arguments.dry_run:
        left = [point for point in points if not _finished_runs(jobs.out / point.folder, point)]
        needs |= forecast_own_inputs(left, jobs.directory)
        _dry_run(jobs, left, len(points), needs)
        require_fit(machine, left, needs, jobs.out)
        return 0
    _require_study_folder(out)
    if not out.exists():  # a study that is refused leaves no folder
        require_fit(machine, points, needs, jobs.out)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(
                stop, lambda number, _: sys.exit(128 + number)
            )  # unwinds: stops a local job, and unlocks
    with Lock(out) as lock:
        _start_missing(jobs, points, needs, arguments.redo, lock)
    check_hint = "`metrikos check` judges its nodes, and " * study.each_node
    print(f"metrikos: the study is in {out}; {check_hint}`metrikos report` draws it", file=sys.stderr)
    return _show(_states(jobs, points, jobs.queued()))
