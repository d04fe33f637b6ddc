"""Reading result folders and studies."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from metrikos.tools import UsageError, schema, workloads
from metrikos.tools.facts import Facts
from metrikos.tools.platforms import network_of, platform_of

FORMAT_VERSION = 1
HOST_LIST = "hosts.txt"
"""In a folder that has a run for each node, the hosts that should have one."""
Entry = dict[str, Any]


class DamagedError(UsageError):
    """A file that cannot be read as one of ours."""


@dataclass(eq=False)
class Run:
    folder: Path
    context: Entry
    cases: list[Entry]
    """The median entry of each verified case, with its rounds' entries under `rounds` and times under `times`."""
    failed: list[Entry]
    """These and the cases also have the `kind` and `work` of workloads.identify()."""
    other: Entry
    """`not_measured`, `published` and `notes`."""
    point: Entry = field(default_factory=dict)
    """Its place in a study, if it has one."""
    machine: Entry = field(default_factory=dict)
    label: str = ""
    """The user's name for its platform."""
    swept: list[Entry] = field(default_factory=list)
    """In a report, all its cases that have parameters. `cases` then keeps only the best."""
    platform_name: str = ""
    platform_tag: str = ""
    tag: str = ""
    """A report's words for its platform. The tags, without and with its layout, go into the names of files."""

    @property
    def is_done(self) -> bool:
        return bool(self.context["complete"]) and not self.failed

    @property
    def is_simulated(self) -> bool:
        return bool(self.context.get("simulated"))

    @property
    def network(self) -> str:
        return network_of(self.context)

    @property
    def layout_warnings(self) -> list[str]:
        """Why its ranks and threads are not what their numbers suggest."""
        return [warning for warning in self.context["warnings"] if not warning.startswith("busy")]

    @property
    def is_soak(self) -> bool:
        return bool(self.context["config"].get("duration"))

    @property
    def featured(self) -> list[Entry]:
        """The cases that represent each suite: its `tuned` variant or, if it has none, every case of its own."""
        tuned = {case["suite"] for case in self.cases if case["variant"] == "tuned"}
        return [
            case
            for case in self.cases
            if (case["variant"] == "tuned" if case["suite"] in tuned else case["role"] == "ours")
        ]

    @cached_property
    def platform(self) -> Facts:
        return platform_of(self.context, self.point.get("build", ""), self.label)

    @property
    def layout(self) -> str:
        """Ranks x threads."""
        nodes = len(self.context["hosts"])
        return f"{self.context['ranks']} x {self.context['threads']}" + f" on {nodes} nodes" * (nodes > 1)

    @property
    def host(self) -> str:
        """Its host or hosts, as one name."""
        return "(simulated)" if self.is_simulated else ", ".join(self.context["hosts"])


@dataclass
class Absence:
    """A run that was started or planned, and left no results."""

    name: str
    folder: Path
    why: str = "it left no results"


@contextlib.contextmanager
def _reading(file: Path, holder: str | None) -> Iterator[Entry]:
    """Gives the file's contents, and turns any Damage found in them into a message."""
    try:
        data = json.loads(file.read_text(encoding="utf-8-sig"))
        version = int((data[holder] if holder else data)["format_version"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise DamagedError(f"{file} is not a file that metrikos wrote, or it is damaged") from None
    if version > FORMAT_VERSION:
        raise UsageError(f"{file} has format version {version}; this release reads up to {FORMAT_VERSION}")
    try:
        yield data
    except schema.Damage as damage:
        raise DamagedError(f"{file} is incomplete or damaged: {damage}") from None


def _cases(entries: list[Entry]) -> list[Entry]:
    """The medians and the failures, in order. A median follows its own rounds: names in 0.1 were not unique."""
    cases: list[Entry] = []
    pending: dict[str, list[Entry]] = {}
    for entry in entries:
        if not entry["verified"]:
            cases.append(entry)
        elif entry["run_type"] == "iteration":
            pending.setdefault(entry["run_name"], []).append(entry)
        elif rounds := pending.pop(entry["run_name"], None):
            absent: Entry = {
                "host_times": {},
                "ceiling_fraction": None,
                "speedup": None,
                "fits_in_cache": False,
                "imbalance": _imbalance(entry),
            }
            cases.append(
                absent | entry | {"rounds": rounds, "times": [one_round["real_time"] for one_round in rounds]}
            )
        else:
            raise schema.Damage(f"{entry['run_name']} lacks its rounds")
    if pending:
        raise schema.Damage(f"{next(iter(pending))} lacks its median")
    return cases


def _update(case: Entry, context: Entry) -> None:
    """Gives the words of a case from release 0.1 today's meaning."""
    sets = {
        "avx512": "Highway, AVX-512",
        "avx2": "Highway, AVX2",
        "neon": "Highway, NEON",
        "simt": "GPU code on CPU",
    }
    code = f"{context['backend']} warps" if context["gpu"] else sets.get(context["isa"], "scalar")
    names = {
        "Kokkos tuned": f"Tuned ({code})",
        "Kokkos naive": "Kokkos, naive",
        "Python + Kokkos": "Tuned, from Python",
    }
    first, comma, rest = case["implementation"].partition(",")
    if first in names and "program_checksum" not in context:
        case["implementation"] = names[first] + comma + rest
    if (
        case["verified"] and "real_time_low" in case and "busy" not in case
    ):  # in 0.1, `noisy` meant 3% and not 20%
        low, high = (
            case["real_time_low"] or min(case["times"]),
            case.get("real_time_high") or max(case["times"]),
        )
        case["noisy"] = high - low > 2 * 0.2 * case["real_time"]


def _imbalance(case: Entry) -> float | None:
    """For results that are older than that field."""
    busiest, mean = case.get("rank_time_max", 0), case.get("rank_time_mean", 0)
    return busiest / mean if case["ranks"] > 1 and case["suite"] != "machine" and mean > 1e-30 else None


def load_run(file: Path) -> Run:
    with _reading(file, "context") as data:
        schema.validate(data, schema.RESULTS)
        context = {"hosts": [], "hdf5": "", "job_id": ""} | data["context"]
        if not context["hosts"] and not context.get("simulated"):
            raise schema.Damage("context lacks 'hosts'")
        cases = _cases(data["benchmarks"])
        for case in cases:
            _update(case, context)
        workloads.identify(cases, context)
        return Run(
            file.parent,
            context,
            [case for case in cases if case["verified"]],
            [case for case in cases if not case["verified"]],
            {key: data[key] for key in ("not_measured", "published", "notes")},
        )


def unify(runs: list[Run]) -> None:
    """Call it before the cases of several runs are grouped by their `work`."""
    workloads.unify(case for run in runs for case in run.cases + run.failed)


def marks(case: Entry) -> list[str]:
    """Why a case's figures cannot be used."""
    is_over = (case["ceiling_fraction"] or 0) > 1
    return [mark for mark in ("noisy", "busy") if case.get(mark)] + ["over the ceiling"] * is_over


def attempts(folder: Path) -> Iterator[Run]:
    """The runs under a study point's folder, newest first. One whose file a crash damaged counts as not made."""
    for file in sorted(folder.glob("*/results.json"), reverse=True):
        with contextlib.suppress(DamagedError):
            yield load_run(file)


def finished_attempt(folder: Path, ranks: int) -> Run | None:
    """The newest of them that is whole and verified, and had the point's number of ranks."""
    return next((run for run in attempts(folder) if run.is_done and run.context["ranks"] == ranks), None)


def _planned(name: str, folder: Path, run: Run | None, ranks: int) -> Run | Absence:
    if run and run.context["ranks"] != ranks:
        return Absence(name, run.folder, f"it ran on {run.context['ranks']} rank(s), not {ranks}")
    return run or Absence(name, folder)


def _listed_hosts(folder: Path) -> list[str]:
    return list(dict.fromkeys((folder / HOST_LIST).read_text(encoding="utf-8-sig", errors="replace").split()))


def _of_listed_hosts(folder: Path) -> dict[str, Run | Absence]:
    """A scheduler's name for a node need not be its host name. But two nodes cannot have the same one, and a
    launcher that put their runs in one place has tested only one of them."""
    runs: dict[str, Run] = {}
    hosts = _listed_hosts(folder)
    for host in hosts:
        with contextlib.suppress(DamagedError, FileNotFoundError):
            runs[host] = load_run(folder / host / "results.json")
    places = Counter(place for run in runs.values() for place in run.context["hosts"])

    def found(host: str) -> Run | Absence:
        if not (run := runs.get(host)):
            return Absence(host, folder / host)
        is_own = run.host.split(".")[0] == host.split(".")[0] or places[run.host] == 1
        if len(run.context["hosts"]) == 1 and is_own:
            return run
        return Absence(host, run.folder, f"it ran on {run.host}; check the machine file's on_host")

    return {host: found(host) for host in hosts}


def node_runs(folder: Path, ranks: int) -> list[Run | Absence]:
    """Under a study point with `each_node`, what each host of the newest attempt left."""
    return [
        _planned(host, item.folder, item, ranks) if isinstance(item, Run) else item
        for hosts in sorted(folder.glob(f"*/{HOST_LIST}"))[-1:]
        for host, item in _of_listed_hosts(hosts.parent).items()
    ]


def _of_point(folder: Path, point: Entry) -> list[Run | Absence]:
    """Its finished attempt, or else its newest."""
    name, ranks = point["name"], point["ranks"]
    return node_runs(folder, ranks) or [
        _planned(name, folder, finished_attempt(folder, ranks) or next(attempts(folder), None), ranks)
    ]


def _under(folder: Path, is_inner: bool = True) -> list[Run | Absence]:
    if (folder / "results.json").exists():
        return [load_run(folder / "results.json")]
    if (folder / HOST_LIST).exists():
        return list(_of_listed_hosts(folder).values())
    if is_inner and {path.name for path in folder.iterdir()} <= {"scratch"}:  # killed before it had a result
        return [Absence(folder.name, folder)]
    if not (folder / "study.json").exists():
        return [item for child in sorted(folder.glob("*/")) for item in _under(child)]
    with _reading(folder / "study.json", None) as study:
        schema.validate(study, schema.STUDY)
    found = []
    for point in study["points"]:
        for item in _of_point(folder / point["folder"], point):
            if isinstance(item, Run):
                item.point, item.machine = point | {"study": str(folder)}, study["machine"]
            found.append(item)
    return found


def load_all(path: Path) -> tuple[list[Run], list[Absence]]:
    """A results.json, a result folder, a study, or a folder of any of these: all that is there, or should be."""
    found: list[Run | Absence] = (
        [load_run(path)] if path.is_file() else _under(path, (path / "scratch").is_dir())
    )
    if not found:
        raise UsageError(f"{path} holds no results" if path.exists() else f"there is no {path}")
    return [item for item in found if isinstance(item, Run)], [
        item for item in found if isinstance(item, Absence)
    ]


def load(path: Path) -> list[Run]:
    """The runs of load_all(), without the points of a study that did not finish."""
    runs = [run for run in load_all(path)[0] if run.is_done or not run.point]
    if not runs:
        raise UsageError(f"{path} holds no finished results")
    return runs
