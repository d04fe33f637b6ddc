"""Jaro and Jaro-Winkler similarity of every pair.

Strings are compared by code point, as RapidFuzz does. None, NaN and pandas' NA are missing: they score 0 and are
never listed.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from metrikos import _core
from metrikos._arrays import as_output, numpy_result
from metrikos._dlpack import SupportsDLPack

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


def _matrix(
    metric: str, a: Strings, b: Strings | None, dtype: DTypeLike | None, out: SupportsDLPack | None
) -> Any:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    rows, columns = _as_list(a, "a"), None if b is None else _as_list(b, "b")
    sides = [(a, rows), (a, rows) if columns is None else (b, columns)]
    shape = tuple(len(items) for given, items in sides if not isinstance(given, str))
    fill = functools.partial(_core.string_matrix, metric, rows, columns)
    if out is None:
        scores = numpy_result(shape, dtype, fill)
        return scores if shape else scores[()]
    target = as_output(out, shape)
    if dtype is not None and np.dtype(dtype).name != target.dtype:
        raise ValueError(f"dtype is {np.dtype(dtype)}, but out holds {target.dtype}")
    fill(target)
    return out


def _matches(metric: str, a: Strings, b: Strings | None, top_k: int | None, min_score: float | None) -> Matches:
    if top_k is None and min_score is None:
        raise ValueError("give top_k, min_score or both")
    found = _core.string_matches(
        metric,
        _as_list(a, "a"),
        None if b is None else _as_list(b, "b"),
        None if top_k is None else operator.index(top_k),
        None if min_score is None else float(min_score),
    )
    table = np.frombuffer(found, [("i", np.int64), ("j", np.int64), ("score", np.float64)])
    return Matches(table["i"].copy(), table["j"].copy(), table["score"].copy())


def jaro(
    a: Strings, b: Strings | None = None, dtype: DTypeLike | None = None, *, out: SupportsDLPack | None = None
) -> Any:
    """The matrix of `a` against `b`, or against itself. A single string in place of a list drops that axis.

    `dtype` is float64 or float32. With `out`, a C-contiguous array on the host or the GPU, the scores are written
    there, in its dtype, and it is returned.
    """
    return _matrix("jaro", a, b, dtype, out)


def jaro_winkler(
    a: Strings, b: Strings | None = None, dtype: DTypeLike | None = None, *, out: SupportsDLPack | None = None
) -> Any:
    """As `jaro`, with a bonus for a common prefix of up to four letters."""
    return _matrix("jaro-winkler", a, b, dtype, out)


def jaro_matches(
    a: Strings, b: Strings | None = None, *, top_k: int | None = None, min_score: float | None = None
) -> Matches:
    """The best `top_k` of each row, the pairs that reach `min_score`, or both. No matrix is held.

    With one list j is never i, and `min_score` alone gives only i < j.
    """
    return _matches("jaro", a, b, top_k, min_score)


def jaro_winkler_matches(
    a: Strings, b: Strings | None = None, *, top_k: int | None = None, min_score: float | None = None
) -> Matches:
    """As `jaro_matches`, by the Jaro-Winkler score."""
    return _matches("jaro-winkler", a, b, top_k, min_score)


def _from_row(metric: str, title: str) -> dict[str, Callable[..., Any]]:
    def matrix(
        a: Strings,
        b: Strings | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: SupportsDLPack | None = None,
    ) -> Any:
        return _matrix(metric, a, b, dtype, out)

    def matches(
        a: Strings, b: Strings | None = None, *, top_k: int | None = None, min_score: float | None = None
    ) -> Matches:
        return _matches(metric, a, b, top_k, min_score)

    matrix.__doc__ = f"As `jaro`, by the {title} score."
    matches.__doc__ = f"As `jaro_matches`, by the {title} score."
    return {metric: matrix, f"{metric}-matches": matches}


def from_table() -> dict[str, Callable[..., Any]]:
    """The two functions for each row of the kernels' table of scorers, by the row's name."""
    return {name: function for row in _core.string_metrics() for name, function in _from_row(*row).items()}
