"""Turns what callers pass into lists of strings, and of the keys of blocks."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from metrikos import _core

Strings = Iterable[str | None] | str


def _items(given: Any, name: str) -> list[Any]:
    if hasattr(given, "columns"):
        raise ValueError(f"{name} is a table ({type(given).__name__}); pass one of its columns")
    if isinstance(given, str | bytes):
        return [given]
    for method in ("to_pylist", "tolist"):  # Arrow's; NumPy's and pandas'
        if hasattr(given, method):
            given = getattr(given, method)()
            return [given] if isinstance(given, str | bytes) else given
    if not isinstance(given, Iterable) and not hasattr(given, "__getitem__"):
        raise ValueError(f"{name} is {type(given).__name__}, not a string or a list")
    return given if type(given) is list else list(given)


def _is_missing(item: object) -> bool:
    is_nan = isinstance(item, float | np.floating) and item != item
    return item is None or is_nan or type(item).__name__ in ("NAType", "NaTType")


def _lent_column(given: Any) -> _core.Column | None:
    """Strings that are already in Arrow's format, as those of polars are and those of pandas may be."""
    if str(getattr(getattr(given, "dtype", None), "storage", "")).startswith("pyarrow"):
        given = getattr(given, "array", given).__arrow_array__()
    would_convert = hasattr(given, "iloc") or hasattr(given, "columns")
    lends = hasattr(given, "__arrow_c_array__") or hasattr(given, "__arrow_c_stream__")
    return _core.lend_column(given) if lends and not would_convert else None


def as_strings(strings: Strings, name: str) -> list[str | None] | _core.Column:
    def convert(index: int, item: object) -> str | None:
        if _is_missing(item):
            return None
        if isinstance(item, bytes):
            return item.decode()
        raise ValueError(f"{name} holds {type(item).__name__} at index {index}, not a string")

    if type(strings) is not list and (column := _lent_column(strings)) is not None:
        return column
    items = _items(strings, name)
    if not _core.holds_only_strings(items):
        items = [item if isinstance(item, str) else convert(index, item) for index, item in enumerate(items)]
    return items


class StringIndex:
    """A list of strings that is prepared once, to be `b` in many calls.

    With `fold`, its strings and every query are compared after NFC and case folding. A pickle holds only the
    strings and that option, and loading it prepares the list again.
    """

    __module__ = "metrikos"  # the name in a pickle, which must outlast this file's

    def __init__(self, strings: Strings, *, fold: bool = False) -> None:
        items = as_strings(strings, "the index")
        self.fold = bool(fold)
        self._strings = items.copy() if isinstance(items, list) else items
        self._prepared = _core.Prepared(self._strings, self.fold)

    def __getstate__(self) -> dict[str, Any]:
        return {"strings": list(_items(self._strings, "the index")), "fold": self.fold}

    def __setstate__(self, state: dict[str, Any]) -> None:
        StringIndex.__init__(self, **state)

    def __len__(self) -> int:
        return len(self._strings)

    def __repr__(self) -> str:
        return f"<StringIndex of {len(self)} strings>"
