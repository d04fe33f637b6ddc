"""What a suite's peers.py is written against. It has a function for each variant, and `summarize`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

import metrikos


@dataclass
class Workload:
    threads: int
    isa: str
    backend: str
    arrays: list[NDArray[Any]] = field(default_factory=list)
    strings: list[list[str]] = field(default_factory=list)
    parameters: dict[str, list[float]] = field(default_factory=dict)
    metric: str = ""
    precision: str = ""

    def own_package(self) -> Any:
        """`metrikos`, on the instruction set of the run."""
        metrikos.use_isa(self.isa)
        return metrikos


@dataclass
class Prepared:
    """Only `call` is timed. The suite's `summarize` turns its result into the numbers that are verified."""

    call: Callable[[], Any]
    version: str = ""
