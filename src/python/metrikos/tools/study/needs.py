"""The memory and the disk that points will take, and whether the machine has them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.study.config import Machine
from metrikos.tools.study.points import Point
from metrikos.tools.table import Table, rounded


@dataclass
class Needs:
    """In bytes. A node's memory is that of the node with rank 0, which needs the most."""

    node_memory: float
    gpu_memory: float
    disk: float
    written: float
    seconds: float = 0
    """Of the longest `compute` of the user's own inputs, on this host."""

    @classmethod
    def of(cls, point: Point, stated: dict[str, float]) -> "Needs":
        """From what `run --check` prints."""
        rank_memory = stated["split_memory"] / point.ranks + stated["rank_memory"]
        node_memory = rank_memory * point.ranks_per_node + stated["root_memory"]
        files = point.runs * stated["disk"], point.runs * stated["written"]
        return cls(node_memory, stated["device_memory"] / point.ranks, *files)


def _size(count: float) -> str:
    scale, unit = (1e12, " TB") if count >= 1e12 else (1e9, " GB") if count >= 1e9 else (1e6, " MB")
    return rounded(count / scale, unit) if count else "0 B"


def _on_one_gpu(machine: Machine, point: Point, needs: Needs) -> float:
    return needs.gpu_memory * -(-point.ranks_per_node // machine.gpus_per_node)


def _disk_at_once(machine: Machine, needs: list[Needs]) -> float:
    """A scheduler may run all the jobs at the same time."""
    sizes = [need.disk for need in needs]
    return max(sizes, default=0) if machine.scheduler == "local" else sum(sizes)


def describe(machine: Machine, points: list[Point], needs: dict[str, Needs]) -> str:
    table = Table(["Point", "Memory a node", *(["Memory a GPU"] if machine.gpus_per_node else []), "Written"])
    for point in points:
        cells = ["not known"] * (len(table.headings) - 1)
        if need := needs.get(point.name):
            on_gpu = [_on_one_gpu(machine, point, need)] if machine.gpus_per_node else []
            cells = [_size(count) for count in (need.node_memory, *on_gpu, need.written)]
        table.rows.append([point.name, *cells])
    known = [needs[point.name] for point in points if point.name in needs]
    if any(need.seconds for need in known):
        table.headings.append("Longest compute, here")
        for row, point in zip(table.rows, points, strict=True):
            need = needs.get(point.name)
            row.append(rounded(need.seconds, " s") if need and need.seconds else "")
    if not known:
        return table.text()
    limit = (
        f"of {_size(1e9 * machine.memory_gb)}" if machine.memory_gb else "(give memory_gb to have it checked)"
    )
    return (
        f"{table.text()}\nMemory a node: up to {_size(max(need.node_memory for need in known))} {limit}\n"
        f"Inputs written: {_size(sum(need.written for need in known))} in all, "
        f"and up to {_size(_disk_at_once(machine, known))} on disk at once\n"
    )


def require_fit(machine: Machine, points: list[Point], needs: dict[str, Needs], out: Path) -> None:
    known = [(point, needs[point.name]) for point in points if point.name in needs]
    for point, need in known:
        if 0 < 1e9 * machine.memory_gb < need.node_memory:
            raise UsageError(
                f"{point.name} needs about {_size(need.node_memory)} of memory a node, but a node has "
                f"{_size(1e9 * machine.memory_gb)} (memory_gb); take a smaller size or more nodes"
            )
        if machine.gpus_per_node and 0 < 1e9 * machine.gpu_memory_gb < _on_one_gpu(machine, point, need):
            raise UsageError(
                f"{point.name} needs about {_size(_on_one_gpu(machine, point, need))} on a GPU, but one has "
                f"{_size(1e9 * machine.gpu_memory_gb)} (gpu_memory_gb); take a smaller size or more nodes"
            )
    free = shutil.disk_usage(next(folder for folder in (out, *out.parents) if folder.exists())).free
    room, why = min((free, f"free for {out}"), (1e9 * machine.disk_gb or free + 1, "allowed by disk_gb"))
    if (disk := _disk_at_once(machine, [need for _, need in known])) > room:
        raise UsageError(
            f"the study's inputs may take {_size(disk)} of disk at once, but {_size(room)} is {why}; "
            'take smaller sizes, or generate_in = "memory" under [run]'
        )
