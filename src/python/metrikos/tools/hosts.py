"""Telling a slow host from the others, and a slow period of a soak test from the rest."""

from typing import TypeVar

from metrikos.tools import harness
from metrikos.tools.results import Entry

Name = TypeVar("Name")


def over_the_others(times: dict[Name, float]) -> dict[Name, float]:
    """Each time over the median of the other times. It is empty unless there are two."""
    timed = {name: time for name, time in times.items() if time > 0}
    ratios = harness.of_numbers("over_the_others", list(timed.values()))
    return dict(zip(timed, ratios, strict=True)) if len(timed) > 1 else {}


def host_ratios(case: Entry) -> dict[str, float]:
    """over_the_others() for the hosts and devices of one run, where they all do the same work."""
    is_even = case.get("even_work", (case["suite"], case["metric"]) != ("machine", "message"))
    return over_the_others(case["host_times"]) if is_even else {}


def periods(case: Entry) -> list[float]:
    """The median time of each tenth of the rounds, or of fewer parts so that each has five rounds."""
    return harness.of_numbers("by_period", case["times"])
