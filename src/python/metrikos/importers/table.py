"""Stores a table as `io/formats/hdf5/table.cpp` reads it: a dataset for each column, and their names in order."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

from metrikos.importers import InputError, Request


class Cells(NamedTuple):
    """Some rows of a column. Text is an array of objects, and is empty where it is missing."""

    values: NDArray[Any]
    nulls: NDArray[np.bool_] | None = None  # of numbers

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind == "O"


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def columns_named(name: str, headings: Sequence[str]) -> set[int]:
    """All that the program could take the name for: in any letter case, followed by `(17)`, or as a number."""
    wanted = folded(name)
    return {
        k
        for k, heading in enumerate(map(folded, headings))
        if wanted in (heading, heading.rpartition("(")[0] or heading) or wanted.lstrip("0") == str(k + 1)
    }


def _stored_type(values: NDArray[Any]) -> Any:
    """An integer type is widened where it can be, to have a value left for nulls."""
    kind = values.dtype
    if kind.kind == "O":
        return h5py.string_dtype()
    return np.dtype(f"i{2 * kind.itemsize}") if kind.kind in "biu" and kind.itemsize < 8 else kind


def _null_of(kind: np.dtype[Any]) -> Any:
    """No integer of 64 bits is spare. This one is neither a round number nor as near one as a double rounds."""
    if kind.kind == "f":
        return kind.type(np.nan)
    return kind.type(np.iinfo(kind).min if kind.itemsize < 8 else 0x7A3C_91E5_6D2B_F000)


class TableWriter:
    """Every column gets a dataset, so that messages can list them, but only the `wanted` ones take room."""

    def __init__(
        self,
        request: Request,
        out: Any,
        headings: Sequence[str],
        rows: int,
        selector: str,
        texts: Sequence[int],
    ) -> None:
        """`texts` are the columns of strings, of which the first two may name a row as a total."""
        self.request, self.out, self.headings, self.rows = request, out, headings, rows
        if not headings:
            raise InputError(f"{request.file} has no columns")
        self.wanted = set() if request.purpose == "describe" else self._choose(selector)
        listed = sorted(self.wanted) if request.purpose == "keep" else range(len(headings))
        out.attrs["metrikos_columns"] = np.array([headings[k] for k in listed], h5py.string_dtype())
        request.name(out)
        self._paths: dict[int, str] = {}
        taken = {"", "."}
        for number, k in enumerate(listed, 1):
            name = headings[k]
            is_usable = name not in taken and "/" not in name and not name.startswith("_column_")
            self._paths[k] = name if is_usable else f"_column_{number}"
            taken.add(name)
        self.naming = set(texts[:2]) if self.wanted else set()
        # In any letter case, it finds every label that the program could take for a total's, and few others.
        self.total_pattern = f"(^|[^a-z])({request.total_words})($|[^a-z])"

    def _choose(self, selector: str) -> set[int]:
        if not selector:
            return set(range(len(self.headings)))
        chosen = columns_named(selector, self.headings)
        for name in ([] if chosen else selector.split(",")) + self.request.keys:
            found = columns_named(name, self.headings) or columns_named(name.removeprefix("/"), self.headings)
            if not found and self.request.purpose == "keep":
                raise InputError(f"{self.request.file} has no column '{name}'; `metrikos info` lists them")
            chosen |= found
        return chosen

    def write(self, k: int, first: int, cells: Cells) -> None:
        """The first call for a column settles its type, and may bring no rows."""
        if k not in self._paths:
            return
        values, nulls = cells
        if self._paths[k] not in self.out:
            self.out.create_dataset(self._paths[k], (self.rows, *values.shape[1:]), _stored_type(values))
            if k not in self.wanted:
                self.mark(k, "unreadable", "was not among the columns that were converted")
        dataset = self.out[self._paths[k]]
        if k not in self.wanted or values.size == 0:
            return
        if values.shape[1:] != dataset.shape[1:]:
            return self.mark(k, "unreadable", "holds lists of different lengths")
        if not cells.is_text:
            values = values.astype(dataset.dtype, copy=False)
        if nulls is not None and nulls.any():
            dataset.attrs["_FillValue"] = null = _null_of(dataset.dtype)
            values = np.where(nulls, null, values)
        dataset[first : first + len(values)] = values

    def keep_totals(self, found: list[tuple[int, str]]) -> None:
        """The rows of the `naming` columns that have the `total_pattern`, and their labels."""
        if found:
            rows, labels = zip(*sorted(found), strict=True)
            self.out["_column_totals/rows"] = np.array(rows, "i8")
            self.out["_column_totals/labels"] = np.array(labels, h5py.string_dtype())

    def mark(self, k: int, fact: str, message: str = "yes") -> None:
        """`fact` is unreadable, with the reason, or labels, for a column that is not data."""
        if k in self._paths:
            self.out[self._paths[k]].attrs[f"metrikos_{fact}"] = message
