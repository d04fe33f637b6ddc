"""Converts the formats that other libraries read into HDF5, which the program reads.

A format's module has a function `convert(request, out)`, and a row in `__main__.py` and in `io/imports.cpp`.
"""

from dataclasses import dataclass
from typing import Any

# What is held in memory at a time.
BATCH_ELEMENTS = 1 << 21


class InputError(Exception):
    """Bad input. The message names the file and the cause, and is fit to show as it is."""


@dataclass(frozen=True)
class Request:
    file: str
    selector: str  # what followed the file's name and a colon
    keys: list[str]  # columns that are needed besides
    purpose: str  # "read" for one command, "keep" for the user, or "describe" for names and shapes alone
    skip: int
    header: str | None  # "yes" or "no"
    allows_gaps: bool  # a missing number is no error
    total_words: str  # which may name a row as a total, with a | between them

    def note(self, message: str) -> None:
        print(f"{self.file}: {message}")

    def name(self, place: Any, part: str = "") -> None:
        """Has messages about a temporary copy's table or dataset name the user's file."""
        import numpy as np  # not above, since __main__ first checks that it is there

        if self.purpose != "keep":
            name = f"{self.file}:{part}" if part else self.file
            place.attrs["metrikos_shown_as"] = np.bytes_(name.encode(errors="surrogateescape"))
