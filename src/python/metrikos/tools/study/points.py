"""The points of a study: one job for each build, instruction set, layout, suite, size and repeat."""

import functools
import hashlib
import itertools
import json
import math
import os
import re
from dataclasses import dataclass, replace
from typing import Any

from metrikos.tools import UsageError
from metrikos.tools.study.config import Machine, Study

MOST_POINTS = 10_000


@dataclass
class Point:
    build: str
    suite: str
    scaling: str
    size: int
    """As the study gives it: the total for strong scaling, and that of one rank for weak."""
    nodes: int
    ranks_per_node: int
    threads: int
    program: str
    assignments: list[str]
    launcher: list[str]
    fingerprint: str
    isa: str = ""
    repeat: int = 1
    each_node: bool = False
    """The job makes a separate run on each of its nodes. The launcher then has `{host}` in it."""

    @property
    def runs(self) -> int:
        return self.nodes if self.each_node else 1

    @property
    def ranks(self) -> int:
        """The ranks of one run."""
        return self.nodes * self.ranks_per_node // self.runs

    @property
    def name(self) -> str:
        layout = f"{'each-' * self.each_node}n{self.nodes}-r{self.ranks}-t{self.threads}"
        again = f"repeat{self.repeat}" if self.repeat > 1 else ""
        return "-".join(
            filter(None, [self.build, self.suite, self.scaling, str(self.size), layout, self.isa, again])
        )

    @property
    def folder(self) -> str:
        return f"points/{self.name}/{self.fingerprint}"

    def record(self) -> dict[str, Any]:
        """Reports and comparisons tell series apart by `build`, so that names the instruction set too."""
        keys = (
            "name",
            "build",
            "suite",
            "scaling",
            "size",
            "nodes",
            "ranks",
            "threads",
            "folder",
            "isa",
            "repeat",
            "each_node",
        )
        return {key: getattr(self, key) for key in keys} | {"build": f"{self.build} {self.isa}".strip()}


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


@functools.cache
def digest_of(program: str) -> str:
    if not is_program(program):  # only a dry run gets this far
        return "not-built"
    with open(program, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _require_tiles(suite: str, table: dict[str, Any]) -> None:
    if suite != "points":
        raise UsageError(
            f"weak scaling cannot grow run.{suite}.inputs, as only periodic points are tiled; give sizes"
        )
    if table.get("box", 0) in (0, "0", "none"):
        raise UsageError(
            "weak scaling tiles run.points.inputs, which it cannot do in an open space; give their periodic box, "
            'or box = "auto" if the file states it'
        )
    if type(table.get("tiles", 1)) not in (int, float):
        raise UsageError("run.points.tiles must be a whole number of at least 1")


def _sizes(suite: str, table: dict[str, Any], scaling: str) -> list[int]:
    """0 leaves the size to the suite: that of the user's own inputs, or its default."""
    if table.get("inputs") or "sizes" not in table:
        if scaling == "weak" and not table.get("inputs"):
            raise UsageError(f"weak scaling cannot grow run.{suite}, which has no sizes; give sizes")
        if scaling == "weak":
            _require_tiles(suite, table)
        return [0]
    sizes = table["sizes"]
    sizes = sizes if isinstance(sizes, list) else [sizes]
    if not sizes or not all(
        type(size) in (int, float) and 1 <= size <= 2**50 and size == int(size) for size in sizes
    ):
        raise UsageError(f"run.{suite}.sizes must list whole numbers of at least 1")
    return [int(size) for size in sizes]


def _on_host(machine: Machine) -> list[str]:
    """The launcher's words that keep a run on one host."""
    if machine.on_host or (machine.scheduler == "local" and not machine.hosts):
        return machine.on_host
    if not machine.launcher:
        raise UsageError("each_node needs a launcher or on_host in the machine file, to reach the nodes")
    if machine.uses_srun:
        return ["--nodes=1", "--ntasks={ranks}", "--nodelist={host}"]
    return ["-host", "{host}:{ranks}"]


def _point(
    study: Study,
    machine: Machine,
    build: str,
    isa: str,
    suite: str,
    scaling: str,
    size: int,
    layout: tuple[int, int, int],
) -> Point:
    nodes, ranks_per_node, threads = (1, *layout[1:]) if study.each_node else layout
    ranks = nodes * ranks_per_node
    settings = {key: value for key, value in study.run.items() if not isinstance(value, dict)} | {
        "suites": [suite]
    }
    settings |= {f"{suite}.{key}": value for key, value in study.run[suite].items()}
    if isa:
        settings["isa"] = isa
    if size:
        growth = 1 if scaling == "strong" else math.sqrt(ranks) if suite in study.quadratic else ranks
        settings[f"{suite}.sizes"] = [round(size * growth)]
    elif scaling == "weak":
        settings[f"{suite}.tiles"] = ranks * study.run[suite].get("tiles", 1)
    assignments = [
        f"{key}={json.dumps(value, ensure_ascii=False, default=str)}" for key, value in sorted(settings.items())
    ]
    launcher = machine.launcher + (_on_host(machine) if study.each_node else []) + machine.binding
    for key, count in {
        "nodes": nodes,
        "ranks": ranks,
        "ranks_per_node": ranks_per_node,
        "threads": threads,
    }.items():
        launcher = [word.replace(f"{{{key}}}", str(count)) for word in launcher]
    # The account and the time limit do not change a measurement, so finished points outlive a change of them.
    measured = [
        digest_of(study.builds[build]),
        assignments,
        launcher,
        machine.modules,
        machine.environment,
        machine.partition,
    ]
    if machine.prepend_path or machine.append_path:  # stored studies without them keep their fingerprints
        measured += [machine.prepend_path, machine.append_path]
    if study.each_node:  # these choose the nodes, and other nodes are another measurement
        measured += [machine.hosts, machine.directives]
    fingerprint = hashlib.sha256(json.dumps(measured, sort_keys=True).encode()).hexdigest()[:12]
    program = study.builds[build]
    point = Point(build, suite, scaling, size, *layout, program, assignments, launcher, fingerprint, isa)
    return replace(point, each_node=study.each_node)


def points_of(study: Study, machine: Machine) -> list[Point]:
    layouts = [
        layout
        for layout in itertools.product(study.nodes, study.ranks_per_node, study.threads)
        if study.oversubscribe or layout[1] * layout[2] <= (machine.cores_per_node or math.inf)
    ]
    if not layouts:
        raise UsageError(
            f"no ranks_per_node x threads fits a node's {machine.cores_per_node} cores; `oversubscribe = true` allows more"
        )
    points = {}
    for build, isa, suite in itertools.product(study.builds, study.isa or [""], study.run):
        if not isinstance(study.run[suite], dict):
            continue
        if not re.fullmatch(r"[\w-]+", suite, re.ASCII):
            raise UsageError(f"there is no suite {suite!r}")
        for scaling in ["strong"] if suite == "machine" else study.scaling:
            for size, layout in itertools.product(_sizes(suite, study.run[suite], scaling), layouts):
                point = _point(study, machine, build, isa, suite, scaling, size, layout)
                points[point.name] = point
                if len(points) * study.repeats > MOST_POINTS:
                    raise UsageError(f"a study has at most {MOST_POINTS} points")
    # Each repeat of a point follows a whole pass over the others, so a slow spell does not hit them all.
    return [replace(point, repeat=k + 1) for k in range(study.repeats) for point in points.values()]
