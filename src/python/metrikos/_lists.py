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


def as_strings(strings: Strings, name: str) -> list[str | None]:
    def convert(index: int, item: object) -> str | None:
        if _is_missing(item):
            return None
        if isinstance(item, bytes):
            return item.decode()
        raise ValueError(f"{name} holds {type(item).__name__} at index {index}, not a string")

    items = _items(strings, name)
    if not _core.holds_only_strings(items):
        items = [item if isinstance(item, str) else convert(index, item) for index, item in enumerate(items)]
    return items


class StringIndex:
    """A list of strings that is prepared once, to be `b` in many calls.

    With `fold`, its strings and every query are compared after NFC and case folding.
    """

    def __init__(self, strings: Strings, *, fold: bool = False) -> None:
        items = as_strings(strings, "the index")
        self.fold = bool(fold)
        self._size, self._prepared = len(items), _core.Prepared(items, self.fold)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<StringIndex of {self._size} strings>"
