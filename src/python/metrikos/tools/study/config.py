"""Study and machine files."""

import os
import re
import shlex
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from metrikos.tools import UsageError
from metrikos.tools.files import read_toml, require


@dataclass
class Machine:
    scheduler: str = "local"
    launcher: list[str] = field(default_factory=lambda: ["mpirun", "-n", "{ranks}"])
    binding: list[str] = field(default_factory=lambda: ["--bind-to", "none"])
    on_host: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    account: str = ""
    partition: str = ""
    time_limit: str = "00:30:00"
    directives: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    prepend_path: dict[str, str] = field(default_factory=dict)
    append_path: dict[str, str] = field(default_factory=dict)
    cores_per_node: int = 0
    gpus_per_node: int = 0
    memory_gb: float = 0
    gpu_memory_gb: float = 0
    disk_gb: float = 0
    latency_us: float = 0
    bandwidth_gb_s: float = 0
    template: str = ""

    @property
    def hours(self) -> float:
        hours, minutes, seconds = map(int, self.time_limit.split(":"))
        return hours + minutes / 60 + seconds / 3600

    @property
    def uses_srun(self) -> bool:
        return any(Path(word).name == "srun" for word in self.launcher)


@dataclass
class Study:
    machine: str = ""
    builds: dict[str, str] = field(default_factory=dict)
    scaling: list[str] = field(default_factory=lambda: ["strong"])
    nodes: list[int] = field(default_factory=lambda: [1])
    ranks_per_node: list[int] = field(default_factory=lambda: [1])
    threads: list[int] = field(default_factory=lambda: [1])
    isa: list[str] = field(default_factory=list)
    repeats: int = 1
    each_node: bool = False
    quadratic: list[str] = field(default_factory=lambda: ["strings", "ladder"])
    """Suites whose work grows as the square of the size. The points suite keeps its density, so it is linear."""
    oversubscribe: bool = False
    run: dict[str, Any] = field(default_factory=dict)


Settings = TypeVar("Settings", Machine, Study)


def _fits(value: Any, kind: Any) -> bool:
    if container := get_origin(kind):
        return isinstance(value, container) and all(
            _fits(item, get_args(kind)[-1]) for item in (value.values() if container is dict else value)
        )
    if kind is str:  # a line break would end a batch directive
        return isinstance(value, str) and value.isprintable()
    if kind in (int, float):
        return type(value) in (int, kind) and 0 <= value < 2**31
    return kind is Any or type(value) is kind


def _read(file: Path, settings: type[Settings]) -> Settings:
    table = read_toml(file)
    kinds: dict[str, Any] = {member.name: member.type for member in fields(settings)}
    for key, value in table.items():
        if key not in kinds:
            raise UsageError(f"{file}: unknown key '{key}'; the keys are {', '.join(kinds)}")
        if get_origin(kinds[key]) is list and not isinstance(value, list):
            table[key] = [value]
        if not _fits(table[key], kinds[key]):
            wanted = kinds[key] if get_origin(kinds[key]) else kinds[key].__name__
            raise UsageError(f"{file}: {key} is {value!r}, but must be {wanted}, on one line and not negative")
    return settings(**table)


def directive_words(directive: str) -> list[str]:
    """`--name=value` is one word, whatever its value holds. Anything else is split as a shell would split it."""
    is_one_word = re.match(r"--[\w-]+=", directive) and not re.fullmatch(
        r"""--[\w-]+=("[^"]*"|'[^']*')""", directive
    )
    return [directive] if is_one_word else shlex.split(directive)


def _own_cores() -> int:
    """The hardware threads of a core have the same list of siblings."""
    lists = (
        Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        for cpu in os.sched_getaffinity(0)
    )
    return len({file.read_text() if file.exists() else file for file in lists})


def read_machine(file: Path) -> Machine:
    machine = _read(file, Machine)
    require(machine.scheduler in ("local", "slurm", "pbs"), file, "scheduler is local, slurm or pbs")
    require(re.fullmatch(r"\d+:[0-5]\d:[0-5]\d", machine.time_limit), file, "time_limit is written HOURS:MM:SS")
    require(
        all(
            re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
            for name in machine.environment | machine.prepend_path | machine.append_path
        ),
        file,
        "an environment variable's name has letters, digits and _",
    )
    for directive in machine.directives if machine.scheduler == "slurm" else []:
        try:
            directive_words(directive)
        except ValueError:
            raise UsageError(
                f"{file}: the directive {directive!r} has an unfinished quote; write it as --name=value"
            ) from None
    for host in machine.hosts:
        require(re.fullmatch(r"\w[\w.:-]*", host, re.ASCII), file, f"{host!r} is not a host's name")
    require(len(set(machine.hosts)) == len(machine.hosts), file, "hosts names a host twice")
    require(
        not machine.hosts or machine.scheduler == "local",
        file,
        "hosts is for the scheduler local; give a scheduler the nodes in directives, such as --nodelist=n[1-8]",
    )
    require(
        not machine.on_host or any("{host}" in word for word in machine.on_host), file, "on_host needs {host}"
    )
    if machine.uses_srun and machine.binding == Machine().binding:  # the default is mpirun's
        machine.binding = []
    machine.template = machine.template and str(file.parent / machine.template)
    return machine


def read_study(file: Path) -> tuple[Study, Machine]:
    """Paths in a file are relative to that file. The builds' programs need not exist."""
    study = _read(file, Study)
    machine = read_machine(file.parent / study.machine) if study.machine else Machine()
    if machine.scheduler == "local":
        machine.cores_per_node = machine.cores_per_node or _own_cores()
        machine.memory_gb = machine.memory_gb or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / 1e9
    builds = study.builds or {"default": os.environ["METRIKOS_BINARY"]}
    study.builds = {name: os.path.abspath(file.parent / path) for name, path in builds.items()}
    for name in study.builds:
        require(
            re.fullmatch(r"\w[\w.+-]*", name, re.ASCII),
            file,
            f"a build's name has letters, digits and _.+-, not {name!r}",
        )
    require(study.repeats > 0, file, "repeats is at least 1")
    require(not (study.isa and "isa" in study.run), file, "give isa as an axis or under [run], not as both")
    require(study.scaling and set(study.scaling) <= {"strong", "weak"}, file, "scaling takes strong and weak")
    require(
        all(counts and min(counts) > 0 for counts in (study.nodes, study.ranks_per_node, study.threads)),
        file,
        "nodes, ranks_per_node and threads take counts of at least 1",
    )
    if study.each_node and machine.scheduler == "local":
        count = len(machine.hosts) or 1
        require(
            study.nodes in ([1], [count]),
            file,
            f"with no scheduler, each_node runs on the machine file's hosts, or else on this machine: {count} node(s)",
        )
        study.nodes = [count]
    require(
        any(isinstance(value, dict) for value in study.run.values()),
        file,
        "name a suite by a table such as [run.distributions]",
    )
    return study, machine
