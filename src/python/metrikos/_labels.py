"""Turns columns of labels into lists of numbers that are equal where the labels are, and NaN where one is missing."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrikos import _core, _dlpack
from metrikos._arrays import Inputs, describe
from metrikos._lists import _is_missing, _items
from metrikos._weights import Axis, Options


def _numbered(labels: list[Any], name: str) -> NDArray[np.float64]:
    numbers: dict[Hashable, float]
    try:
        numbers = dict.fromkeys(labels, 0)
    except TypeError:
        raise ValueError(f"a label of {name} must be a string, a number or a tuple of those") from None
    for k, label in enumerate(numbers):
        numbers[label] = np.nan if _is_missing(label) else k
    return np.fromiter(map(numbers.__getitem__, labels), np.float64, len(labels))


def _decoded(codes: Any, distinct: Any, name: str) -> Any:
    """A code of -1 is missing."""
    return np.append(_numbered(_items(distinct, name), name), np.nan)[codes]


def _as_numbers(column: Any, name: str) -> Any:
    if isinstance(column, str | bytes):
        raise ValueError(f"{name} is one string, not a list of labels")
    if hasattr(column, "factorize"):  # pandas
        codes, distinct = column.factorize()
        return _decoded(codes, distinct, name)
    if hasattr(column, "dictionary_encode"):  # Arrow
        coded = column.dictionary_encode()
        coded = coded.combine_chunks() if hasattr(coded, "chunks") else coded
        return _decoded(coded.indices.cast("int64").fill_null(-1).to_numpy(), coded.dictionary, name)
    if isinstance(column, np.ndarray):
        kind = column.dtype
        if kind.kind in "biuf" and kind.itemsize <= 8 and not np.ma.is_masked(column):
            return np.require(column, kind.newbyteorder("="), ["A", "E"]).reshape(-1)
        return _numbered(column.reshape(-1).tolist(), name)
    if hasattr(column, "__dlpack__") and not _dlpack.is_for_numpy(column):
        return column
    if hasattr(column, "__dlpack__"):
        return np.asarray(column).reshape(-1)
    return _numbered(column.to_list() if hasattr(column, "to_list") else _items(column, name), name)


def _value(columns: dict[str, Any], options: Options) -> np.float64:
    numbers = {name: _as_numbers(column, name) for name, column in columns.items()}
    return np.float64(_core.of_labels(options.plan(), Inputs(numbers, in_place=True).arrays, list(columns)))


def entropy_of_labels(pk: Any, qk: Any, axis: Axis, keepdims: bool, options: tuple[Any, ...]) -> np.float64:
    """`options` has the fields of Options."""
    if qk is not None:
        raise ValueError("with labels=True, entropy takes one list; mutual_information takes two")
    shape = tuple(getattr(pk, "shape", (1,)))
    if keepdims or (axis is not None and (len(shape) > 1 or axis not in (0, -1))):
        raise ValueError(
            "with labels=True, entropy takes no axis or keepdims"
            + (
                f"; pk is {describe(shape)}, and axis=None takes all its labels as one list"
                if shape[1:]
                else ""
            )
        )
    return _value({"pk": pk}, Options(*options))


def information_of_labels(pair: Any, options: Options) -> np.float64:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError("with labels=True, mutual_information takes a pair (x, y) of lists of labels")
    first, second = (tuple(getattr(column, "shape", ())) for column in pair)
    if max(len(first), len(second)) > 1 and first != second:
        raise ValueError("x and y have different shapes")
    return _value({"x": pair[0], "y": pair[1]}, options)
