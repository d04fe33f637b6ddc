"""Expected times past the machine at hand, from one measured point and the cost of a message."""

import math
from dataclasses import dataclass

from metrikos.tools.results import Entry, Run

MODELLED_SUITES = {"distributions", "axes", "strings", "points"}
"""Those whose messages are known."""
_PARTIAL_BYTES = 2256
"""The exact sums that the distribution kernels merge."""


@dataclass
class Network:
    latency: float
    bandwidth: float
    source: str

    def message(self, size: float) -> float:
        return self.latency + size / self.bandwidth


def network_of(runs: list[Run]) -> Network | None:
    """Measured between hosts if it was; otherwise as the machine file states it; otherwise measured in one host."""
    found = {}
    for run in runs:
        messages = sorted(
            (c for c in run.cases if (c["suite"], c["metric"]) == ("machine", "message")), key=lambda c: c["n"]
        )
        if len(messages) > 1 and not run.context["warnings"]:
            between = len(run.context["hosts"]) > 1
            source = "measured between hosts" if between else "measured inside one host, so optimistic"
            found[0 if between else 2] = Network(
                1 / messages[0]["items_per_second"], messages[-1]["bytes_per_second"], source
            )
        if run.machine.get("latency_us") and run.machine.get("bandwidth_gb_s"):
            found[1] = Network(
                run.machine["latency_us"] / 1e6,
                run.machine["bandwidth_gb_s"] * 1e9,
                "as the machine file states",
            )
    return found[min(found)] if found else None


def _halo(run: Run, points_each: float) -> float:
    """A rank's halo over its own points, for a cubic region. Half of each boundary's pairs are its own."""
    settings = run.context["config"]["points"]
    last = (
        settings["bins"][0].split(":")[2] if ":" in settings["bins"][0] else settings["bins"][0].split(",")[-1]
    )
    return 0.75 * (math.pow(1 + 2 * float(last) / math.cbrt(points_each / settings["density"]), 3) - 1)


def _communication(run: Run, case: Entry, ranks: int, size: float, network: Network) -> float:
    levels = math.ceil(math.log2(ranks))
    if case["suite"] in ("axes", "strings") or ranks == 1:
        return 0
    if case["suite"] != "points":
        return levels * network.message(_PARTIAL_BYTES)
    moved = (
        size
        / ranks
        * (12 if case["precision"] == "f32" else 24)
        * (1 + min(_halo(run, size / ranks), ranks - 1))
    )
    sample = 32 * max(16384, 256 * ranks)
    # Three rounds visit every rank with two messages: the sample, the points and the halos.
    return (
        6 * (ranks - 1) * network.latency
        + (moved + 2 * sample) / network.bandwidth
        + 5 * levels * network.latency
    )


def expected_time(run: Run, case: Entry, ranks: int, weak: bool, network: Network) -> float:
    """In ms. The kernel's rate for each rank stays as it was measured."""
    growth = ranks / case["ranks"]
    size = case["n"] * (growth if weak else 1)
    return float(
        case["kernel_time"] / (1 if weak else growth) + 1e3 * _communication(run, case, ranks, size, network)
    )
