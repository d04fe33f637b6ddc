"""A platform's identity: the hardware, and the build that ran on it."""

import re
from collections.abc import Iterable
from typing import Any

from metrikos.tools.facts import Facts, distinguishing, grouped

HARDWARE = ("cpu", "gpu", "network")
REVISION = ("commit", "checksum")
"""What changes with every edit of the code."""
_ORDER = ("build", "compiler", "flags", "Kokkos", "MPI", "HDF5", "program", "binding", *REVISION)


def network_of(context: dict[str, Any]) -> str:
    """The simulated cluster, in words. It is empty for a real run."""
    if not (c := context.get("simulated")):
        return ""
    sharing = f", {c['ranks_per_node']} ranks a node" * (c["ranks_per_node"] > 1)
    return f"{c['latency_us']:g} µs, {c['bandwidth_gb_s']:g} GB/s{sharing}"


def platform_of(context: dict[str, Any], build: str, label: str) -> Facts:
    """`build` is a study's name for the program, and `label` the user's for the run."""
    return Facts(
        {key: context.get(key) for key in ("backend", "cpu", "isa", "compiler", "flags", "program", "commit")}
        | {key: context.get(key.lower()) for key in ("Kokkos", "MPI", "HDF5")}
        | {
            "gpu": context["gpu"].split(" (")[0],
            "network": network_of(context),
            "checksum": context.get("program_checksum"),
            "binding": " ".join(filter(None, context.get("binding", {}).values())),
            "build": None if build == "default" else build,
            "label": label,
        }
    )


def qualifiers(platforms: Iterable[Facts]) -> dict[Facts, str]:
    """For each platform, just enough words to tell it from the others."""
    platforms = list(dict.fromkeys(platforms))
    keys = distinguishing(
        platforms, dict.fromkeys([*_ORDER, *(key for platform in platforms for key in platform)])
    )
    flags = [platform.get("flags", "").split() for platform in platforms]
    shown = {
        platform: Facts(
            platform | {"flags": " ".join(word for word in words if not all(word in f for f in flags))}
        )
        for platform, words in zip(platforms, flags, strict=True)
    }
    if len({facts.only(keys) for facts in shown.values()}) < len(platforms):  # the flags differ in order alone
        shown = {platform: platform for platform in platforms}
    return {platform: facts.text(keys) for platform, facts in shown.items()}


def _plain_name(platform: Facts) -> str:
    device = re.sub(r"\((R|TM)\)", "", platform.get("gpu") or platform.get("cpu", ""))
    name = platform.get("label") or f"{platform.get('backend')} on {device} ({platform.get('isa')})"
    return f"Simulated ({platform['network']}): {name}" if "network" in platform else name


def names_of(platforms: Iterable[Facts]) -> dict[Facts, str]:
    """A different name for each."""
    return {
        platform: ", ".join(filter(None, (name, more)))
        for name, group in grouped(platforms, _plain_name).items()
        for platform, more in qualifiers(group).items()
    }
