"""What a suite's peers.py is written against. It has a function for each variant, and `summarize`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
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

    @property
    def dtype(self) -> Any:
        return np.float32 if self.precision == "f32" else np.float64

    def own_package(self) -> Any:
        """`metrikos`, on the instruction set of the run."""
        metrikos.use_isa(self.isa)
        return metrikos


@dataclass
class Prepared:
    """Only `call` is timed. The suite's `summarize` turns its result into the numbers that are verified."""

    call: Callable[[], Any]
    version: str = ""
    """The library's version, and any other remark for its row of the table."""
    before: Callable[[], None] = lambda: None
    """Untimed, before each call."""
