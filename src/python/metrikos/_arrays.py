"""Turns what callers pass into the contiguous native floats that the kernels read."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def as_reals(*inputs: ArrayLike) -> list[NDArray[Any]]:
    """All as f32 if all are floats of at most 32 bits, otherwise as f64. Arrays that already fit are not copied."""
    arrays = []
    for data in inputs:
        if np.ma.is_masked(data):
            raise ValueError("the input has masked elements; fill or drop them first")
        array = np.asarray(data)
        if array.dtype.kind not in "fiubO":
            raise ValueError(f"the input holds {array.dtype.name}, not real numbers")
        arrays.append(array)
    single = all(array.dtype.kind == "f" and array.itemsize <= 4 for array in arrays)
    try:
        arrays = [np.asarray(array, np.float32 if single else np.float64, order="C") for array in arrays]
    except TypeError as error:
        raise ValueError(f"the input does not hold only numbers: {error}") from None
    return [array if array.flags.aligned else array.copy() for array in arrays]
