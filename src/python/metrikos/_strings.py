"""Jaro and Jaro-Winkler similarity of every pair.

Strings are compared by code point, as RapidFuzz does. None, NaN and pandas' NA are missing: they score 0 and are
never listed.
"""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from metrikos import _core

Strings = Iterable[str | None] | str


class Matches(NamedTuple):
    """Pairs in order of i, then falling score, then j."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    score: NDArray[np.float64]


def _as_list(strings: Strings, name: str) -> list[str | None]:
    def convert(index: int, item: object) -> str | None:
        if item is None or type(item).__name__ == "NAType" or (isinstance(item, float) and np.isnan(item)):
            return None
        if isinstance(item, bytes):
            return item.decode()
        raise ValueError(f"{name} holds {type(item).__name__} at index {index}, not a string")

    items = [strings] if isinstance(strings, str | bytes) else strings
    return [item if isinstance(item, str) else convert(index, item) for index, item in enumerate(items)]


def _matrix(winkler: bool, a: Strings, b: Strings | None, dtype: DTypeLike) -> Any:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    rows, columns = _as_list(a, "a"), None if b is None else _as_list(b, "b")
    out = np.empty((len(rows), len(rows if columns is None else columns)), dtype)
    _core.string_matrix(winkler, rows, columns, out)
    every = slice(None)
    return out[0 if isinstance(a, str) else every, 0 if isinstance(a if b is None else b, str) else every]


def _matches(
    winkler: bool, a: Strings, b: Strings | None, top_k: int | None, min_score: float | None
) -> Matches:
    if top_k is None and min_score is None:
        raise ValueError("give top_k, min_score or both")
    found = _core.string_matches(
        winkler,
        _as_list(a, "a"),
        None if b is None else _as_list(b, "b"),
        None if top_k is None else operator.index(top_k),
        None if min_score is None else float(min_score),
    )
    table = np.frombuffer(found, [("i", np.int64), ("j", np.int64), ("score", np.float64)])
    return Matches(table["i"].copy(), table["j"].copy(), table["score"].copy())


def jaro(a: Strings, b: Strings | None = None, dtype: DTypeLike = np.float64) -> Any:
    """The matrix of `a` against `b`, or against itself. A single string in place of a list drops that axis."""
    return _matrix(False, a, b, dtype)


def jaro_winkler(a: Strings, b: Strings | None = None, dtype: DTypeLike = np.float64) -> Any:
    """As `jaro`, with a bonus for a common prefix of up to four letters."""
    return _matrix(True, a, b, dtype)


def jaro_matches(
    a: Strings, b: Strings | None = None, *, top_k: int | None = None, min_score: float | None = None
) -> Matches:
    """The best `top_k` of each row, the pairs that reach `min_score`, or both. No matrix is held.

    With one list j is never i, and `min_score` alone gives only i < j.
    """
    return _matches(False, a, b, top_k, min_score)


def jaro_winkler_matches(
    a: Strings, b: Strings | None = None, *, top_k: int | None = None, min_score: float | None = None
) -> Matches:
    """As `jaro_matches`, by the Jaro-Winkler score."""
    return _matches(True, a, b, top_k, min_score)
