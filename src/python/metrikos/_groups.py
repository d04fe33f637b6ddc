"""From pairs of rows to the groups that they connect."""

import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrikos import _core
from metrikos._arrays import numpy_result


def _rows(given: ArrayLike, name: str) -> _core.Array:
    rows = np.asarray(given)
    if rows.ndim != 1:
        raise ValueError(f"{name} must have one dimension, but has {rows.ndim}")
    if rows.dtype.kind not in "iu" and rows.size > 0:
        raise ValueError(f"{name} holds {rows.dtype.name}, not the indices of rows")
    return _core.Array(np.require(rows, np.int64, ["C", "A"]), name, False)


def groups(i: ArrayLike, j: ArrayLike, n: int) -> NDArray[np.int64]:
    """For each of `n` rows, the first row that the pairs (i[k], j[k]) connect it with, directly or through others.

    A row in no pair gets its own index, so `groups(i, j, n) == np.arange(n)` keeps one row of each group.
    """
    first, second, count = _rows(i, "i"), _rows(j, "j"), operator.index(n)
    if first.shape != second.shape:
        raise ValueError(f"i has {first.shape[0]} indices, but j has {second.shape[0]}")
    if count < 0:
        raise ValueError(f"n must not be negative, but is {count}")
    return numpy_result((count,), np.int64, lambda out: _core.groups(first, second, out))
