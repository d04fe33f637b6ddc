"""Asks each build what is wrong with a point's config, and what the point will need."""

import dataclasses
import functools
import json
import os
import subprocess
import sys
from typing import Any

from metrikos.tools import UsageError
from metrikos.tools.study.needs import Needs
from metrikos.tools.study.points import Point


@functools.cache
def _ask(program: str, *assignments: str) -> dict[str, Any] | str | None:
    """Each suite's needs, or the program's complaint, or None if it does not start."""
    command = [program, "run", "--check", "--benchmark_format=json", *(f"--set={each}" for each in assignments)]
    alone = os.environ | {"METRIKOS_MPI": "0"}
    try:
        checked = subprocess.run(command, capture_output=True, text=True, errors="replace", env=alone)
    except OSError:
        return None
    _, refused, message = checked.stderr.partition("metrikos: error: ")
    if refused or checked.returncode != 0:
        return message.strip() or None
    _, brace, rest = checked.stdout.partition("{")  # a wrapper script may print something first
    return json.JSONDecoder().raw_decode(brace + rest)[0] if brace else {}


def with_defaults(point: Point) -> Point:
    """A study writes its inputs to disk only when it asks to. The fingerprint covers what the study says."""
    if any(each.startswith("generate_in=") for each in point.assignments):
        return point
    return dataclasses.replace(point, assignments=[*point.assignments, 'generate_in="memory"'])


def check(points: list[Point]) -> dict[str, Needs]:
    """A misspelt key or value is found now, not after a night in the queue. Returns the needs that are known, by
    the name of their point."""
    this_program = os.environ["METRIKOS_BINARY"]
    needs, unchecked = {}, {}
    for point in points:
        answer = _ask(point.program, *point.assignments)
        # A build for the compute nodes may not start here. This program can stand in if it has the suite.
        if not answer and isinstance(_ask(this_program, f"suites={point.suite}"), dict):
            answer = _ask(this_program, *point.assignments)
        if isinstance(answer, str):
            raise UsageError(f"under [run], for the build {point.build}: {answer}")
        if answer is None:
            unchecked[point.build, point.suite] = True
        elif stated := answer.get(point.suite):
            needs[point.name] = Needs.of(point, stated)
    for build, suite in unchecked:
        print(
            f"metrikos: the build {build} does not start here, so run.{suite} is not checked", file=sys.stderr
        )
    return needs
