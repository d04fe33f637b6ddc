"""Turns what callers pass into arrays that the kernels read, and allocates results beside them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from metrikos import _core, _dlpack

Numbers = ArrayLike | _dlpack.SupportsDLPack

_SINGLE = ("float16", "bfloat16", "float32")


def _as_numpy(data: Any) -> NDArray[Any]:
    if np.ma.is_masked(data):
        raise ValueError("the input has masked elements; fill or drop them first")
    array = np.asarray(data)
    if array.dtype.kind not in "fiubO":
        raise ValueError(f"the input holds {array.dtype.name}, not real numbers")
    return array


def _is_single(array: NDArray[Any] | _core.Array) -> bool:
    return array.dtype in _SINGLE if isinstance(array, _core.Array) else array.dtype.char in "ef"


def _packed(array: NDArray[Any], dtype: str) -> NDArray[Any]:
    """Contiguous, aligned and native. An array that is already so is not copied."""
    try:
        array = np.asarray(array, dtype, order="C")
    except TypeError as error:
        raise ValueError(f"the input does not hold only numbers: {error}") from None
    return array if array.flags.aligned else array.copy()


class Inputs:
    """The arrays of one call, by name. They are read as f32 if all are floats of at most 32 bits, else as f64."""

    def __init__(self, named: dict[str, Numbers], broadcast: bool = False) -> None:
        self._like: Any = None
        self._device: int | None = None
        taken = [self._take(data, name) for name, data in named.items()]
        self.dtype = "float32" if all(map(_is_single, taken)) else "float64"
        self.common_shape = _common_shape(taken[0].shape, taken[-1].shape) if broadcast else None
        self.arrays = [self._readable(array, name) for name, array in zip(named, taken, strict=True)]

    def _take(self, data: Any, name: str) -> NDArray[Any] | _core.Array:
        if (
            type(data) is np.ndarray and data.dtype.kind == "f"
        ):  # the common case, in which nothing can be wrong
            return data
        data = _dlpack.without_grad(data, name)
        if _dlpack.is_for_numpy(data):
            return _as_numpy(data)
        array = _dlpack.borrow(data, name)
        if self._like is None or (self._device is None and array.device is not None):
            self._like, self._device = data, array.device
        return array

    def _readable(self, array: NDArray[Any] | _core.Array, name: str) -> _core.Array:
        if isinstance(array, _core.Array):
            return array
        if self._like is None and self.common_shape is not None and self.common_shape != array.shape:
            array = np.broadcast_to(array, self.common_shape)  # on the host NumPy repeats rows faster
        return _core.Array(_packed(array, self.dtype), name, False)

    def result(self, shape: tuple[int, ...], dtype: str, fill: Callable[[_core.Array], None]) -> Any:
        """An array that `fill` has written: like the first GPU input, else the first DLPack one, else NumPy's."""
        if self._like is None:
            return numpy_result(shape, dtype, fill)
        return _dlpack.result_like(self._like, self._device, shape, dtype, fill)


def _common_shape(first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...] | None:
    try:
        return first if first == second else np.broadcast_shapes(first, second)
    except ValueError:
        return None  # the kernel names both shapes


def numpy_result(
    shape: tuple[int, ...], dtype: DTypeLike | None, fill: Callable[[_core.Array], None]
) -> NDArray[Any]:
    out = np.empty(shape, dtype)
    fill(_core.Array(out, "the result", True))
    return out


def as_output(out: Any, shape: tuple[int, ...]) -> _core.Array:
    """The caller's `out`, which must be writable, C-contiguous, of this shape and of f32 or f64."""
    if not hasattr(out, "__dlpack_device__"):
        raise ValueError(f"out must be an array with __dlpack__, not {type(out).__name__}")
    array = _dlpack.borrow(_dlpack.without_grad(out, "out"), "out", output=True)
    if array.shape != shape:
        raise ValueError(f"out is {describe(array.shape)}, but must be {describe(shape)}")
    if array.dtype not in ("float32", "float64"):
        raise ValueError(f"out must hold float32 or float64, not {array.dtype}")
    return array


def as_list(data: Numbers, name: str) -> list[float]:
    """A few numbers, from wherever they lie."""
    data = _dlpack.without_grad(data, name)
    if _dlpack.is_for_numpy(data):
        return list(_packed(_as_numpy(data), "float64").ravel().tolist())
    return _core.to_list(_dlpack.borrow(data, name))


def describe(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "scalar"
