"""Limits for each case and kind of machine, and the TOML file that holds them."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from metrikos.tools.facts import Facts, grouped
from metrikos.tools.files import read_toml, require
from metrikos.tools.results import FORMAT_VERSION, Entry, Run
from metrikos.tools.table import printable
from metrikos.tools.workloads import is_same_work, plain_name

Kind = dict[str, Any]
"""What a run must match. A key that is left out matches any value."""
HARDWARE = {"cpu": str, "gpu": str, "backend": str, "nodes": int, "simulated": str}
SETUP = {"isa": str, "ranks": int, "threads": int, "build": str}
BUILD = ("compiler", "flags", "Kokkos", "MPI", "HDF5", "program", "binding", "commit", "checksum")
"""Runs that are compared with each other must agree in these too. A reference file holds for later builds."""
LIMITS = ("max_ms", "min_gb_s", "min_gflop_s", "min_share")
_HEADER = f"""# Limits for `metrikos check --reference`. A run is held to the first machine that it matches; a key that is
# left out matches any value. A case takes any of {", ".join(LIMITS)}; typical_ms is only shown.
# A case with `work` holds only for that work; one without it holds for any case of its name.
"""


class CaseKey(NamedTuple):
    """Identifies the case that a set of limits is for. With no `work`, the name alone does."""

    name: str
    work: Facts | None

    @classmethod
    def of(cls, case: Entry) -> Self:
        return cls(printable(case["run_name"]), case["work"])

    def covers(self, case: Entry) -> bool:
        if self.work is None:
            return self.name == printable(case["run_name"])
        return plain_name(self.name) == plain_name(printable(case["run_name"])) and is_same_work(
            self.work, case["work"]
        )


@dataclass(eq=False)
class Machine:
    kind: Kind
    cases: dict[CaseKey, dict[str, float]] = field(default_factory=dict)
    """The limits of each case. A case with none only has to be there."""

    def limits(self, case: Entry) -> dict[str, float]:
        return next((limits for key, limits in self.cases.items() if key.covers(case)), {})

    def differences(self, kind: Kind) -> list[str]:
        return [key for key, value in self.kind.items() if kind[key] != value]


def kind_of(run: Run) -> Kind:
    c = run.context
    return {
        "cpu": c["cpu"],
        "gpu": c["gpu"].split(" (")[0],
        "backend": c["backend"],
        "nodes": len(c["hosts"]),
        "simulated": run.network,
        "isa": c["isa"],
        "ranks": c["ranks"],
        "threads": c["threads"],
        "build": run.point.get("build", "default"),
    } | {key: run.platform.get(key, "") for key in BUILD}


def _machine(file: Path, table: dict[str, Any]) -> Machine:
    cases, types = table.pop("cases", None), HARDWARE | SETUP
    for key, value in table.items():
        require(key in types, file, f"unknown key '{key}' in a machine; the keys are {', '.join(types)}, cases")
        require(type(value) is types[key], file, f"{key} is {value!r}, but must be {types[key].__name__}")
    require(
        isinstance(cases, dict) and cases, file, "each [[machine]] needs a [machine.cases] with a case in it"
    )
    machine = Machine({"simulated": ""} | table)
    for name, limits in (
        (n, each) for n, entry in cases.items() for each in (entry if type(entry) is list else [entry])
    ):
        require(isinstance(limits, dict), file, f"{name} takes a table, such as {{ max_ms = 2.5 }}")
        work = limits.pop("work", None)
        require(isinstance(work, dict | None), file, f"work of {name} takes a table, such as {{ seed = 1 }}")
        machine.cases[CaseKey(name, None if work is None else Facts(work))] = limits
        for key, value in limits.items():
            require(
                key in (*LIMITS, "typical_ms"),
                file,
                f"unknown key '{key}' in {name}; the limits are {', '.join(LIMITS)}",
            )
            require(
                type(value) in (int, float) and 0 < value < math.inf,
                file,
                f"{key} of {name} is {value!r}, but must be a number above 0",
            )
        require(limits.get("min_share", 0) <= 1, file, f"min_share of {name} is a fraction, such as 0.8")
    return machine


def read_reference(file: Path) -> list[Machine]:
    table = read_toml(file)
    version, machines = table.pop("format_version", FORMAT_VERSION), table.pop("machine", None)
    require(
        version == FORMAT_VERSION, file, f"it has format version {version}; this release reads {FORMAT_VERSION}"
    )
    require(
        isinstance(machines, list) and machines and all(isinstance(entry, dict) for entry in machines),
        file,
        "it needs a [[machine]]; --write-reference makes such a file",
    )
    require(not table, file, f"unknown key '{next(iter(table), '')}'; the keys are format_version, machine")
    return [_machine(file, entry) for entry in machines]


def reference_text(machines: list[Machine]) -> str:
    def toml(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    def inline(work: Facts | None, limits: dict[str, float]) -> str:
        facts = ", ".join(f"{toml(key)} = {toml(value)}" for key, value in (work or {}).items())
        return f"{{ {''.join(f'{key} = {value:.4g}, ' for key, value in limits.items())}work = {{ {facts} }} }}"

    text = f"{_HEADER}format_version = {FORMAT_VERSION}\n"
    builds = {machine.kind["build"] for machine in machines}
    for machine in machines:
        unneeded = {"build": len(builds) == 1, "simulated": not machine.kind["simulated"]} | dict.fromkeys(
            BUILD, True
        )
        text += "\n[[machine]]\n"
        text += "".join(
            f"{key} = {toml(value)}\n" for key, value in machine.kind.items() if not unneeded.get(key)
        )
        text += "\n[machine.cases]\n"
        for name, keys in grouped(machine.cases, lambda key: key.name).items():
            tables = ", ".join(inline(key.work, machine.cases[key]) for key in keys)
            text += f"{toml(name)} = {tables if len(keys) == 1 else f'[{tables}]'}\n"
    return text
