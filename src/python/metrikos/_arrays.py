"""Turns what callers pass into arrays that the kernels read, and allocates results beside them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from metrikos import _core, _dlpack

Numbers = ArrayLike | _dlpack.SupportsDLPack

_SINGLE = ("float16", "bfloat16", "float32")


def _as_numpy(data: Any, name: str) -> NDArray[Any]:
    if np.ma.is_masked(data):
        raise ValueError(f"{name} has masked elements; fill or drop them first")
    if hasattr(data, "tocsr"):
        raise ValueError(f"{name} is sparse, but this function takes only dense arrays")
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "fiubO":
        raise ValueError(f"{name} holds {array.dtype.name}, not real numbers")
    return array


def _is_single(array: NDArray[Any] | _core.Array | _core.Sparse) -> bool:
    return array.dtype.char in "ef" if isinstance(array, np.ndarray) else array.dtype in _SINGLE


def _packed(array: NDArray[Any], dtype: str, name: str) -> NDArray[Any]:
    """Contiguous, aligned and native. An array that is already so is not copied."""
    try:
        array = np.asarray(array, dtype, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} does not hold only numbers: {error}") from None
    return array if array.flags.aligned else array.copy()


def _is_readable(array: NDArray[Any]) -> bool:
    """Whether the distribution kernels read it in place. A GPU build packs a strided view, to upload no gaps."""
    kind, flags = array.dtype, array.flags
    if kind.kind == "O" or kind.itemsize > 8 or not kind.isnative or not flags.aligned:
        return False
    return flags.forc or (not _core.has_gpu and all(stride % kind.itemsize == 0 for stride in array.strides))


class Inputs:
    """The arrays of one call, by name. They are read as f32 if all are floats of at most 32 bits, else as f64.

    `arrays` has them packed. With `in_place`, `operands` has them as they are, sparse ones too.
    """

    def __init__(self, named: dict[str, Any], in_place: bool = False) -> None:
        self._like: Any = None
        self._device: int | None = None
        taken = {
            name: self._take_sparse(data, name)
            if in_place and hasattr(data, "tocsr")
            else self._take(data, name)
            for name, data in named.items()
        }
        self.dtype = "float32" if all(map(_is_single, taken.values())) else "float64"
        self.operands = [
            self._as_operand(array, name, in_place) if isinstance(array, np.ndarray) else array
            for name, array in taken.items()
        ]

    @property
    def arrays(self) -> list[_core.Array]:
        return [operand for operand in self.operands if isinstance(operand, _core.Array)]

    @property
    def common_shape(self) -> tuple[int, ...] | None:
        """The broadcast shape, or None if they do not broadcast. The kernel then raises the error."""
        first, second = self.operands[0].shape, self.operands[-1].shape
        try:
            return first if first == second else np.broadcast_shapes(first, second)
        except ValueError:
            return None

    def borrow(self, data: Any, name: str) -> _core.Array:
        """A further array, which does not affect `dtype`."""
        array = self._take(data, name)
        if isinstance(array, np.ndarray):
            return _core.Array(_packed(array, "float64", name), name, False)
        return array

    def _take(self, data: Any, name: str) -> NDArray[Any] | _core.Array:
        if type(data) is np.ndarray and data.dtype.kind == "f":
            return data  # the common case, in which nothing can be wrong
        data = _dlpack.without_grad(data, name)
        if _dlpack.is_for_numpy(data):
            return _as_numpy(data, name)
        array = _dlpack.borrow(data, name)
        if array.device is None and _dlpack.converts_to_numpy(data):
            return array  # bf16, whose results are NumPy's as those of the library's other types are
        if self._like is None or (self._device is None and array.device is not None):
            self._like, self._device = data, array.device
        return array

    def _take_sparse(self, matrix: Any, name: str) -> NDArray[Any] | _core.Array | _core.Sparse:
        """One of SciPy's, or of CuPy's, which has the same attributes."""
        if len(matrix.shape) != 2:
            return self._take(matrix.toarray(), name)
        matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
        self.dtype = "float64"
        taken = (self._take(part, name) for part in (matrix.indptr, matrix.indices, matrix.data))
        starts, indices, values = (
            self._as_operand(part, name, True) if isinstance(part, np.ndarray) else part for part in taken
        )
        return _core.Sparse(matrix.shape, matrix.format == "csr", starts, indices, values)

    def _as_operand(self, array: NDArray[Any], name: str, in_place: bool) -> _core.Array:
        return _core.Array(
            array if in_place and _is_readable(array) else _packed(array, self.dtype, name), name, False
        )

    def result(self, shape: tuple[int, ...], dtype: str, fill: Callable[[_core.Array], None]) -> Any:
        """An array that `fill` has written: like the first GPU input, else the first DLPack one, else NumPy's."""
        if self._like is None:
            return numpy_result(shape, dtype, fill)
        return _dlpack.result_like(self._like, self._device, shape, dtype, fill)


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
    """A small array, such as bin edges, copied from the host or the GPU."""
    data = _dlpack.without_grad(data, name)
    if _dlpack.is_for_numpy(data):
        return list(_packed(_as_numpy(data, name), "float64", name).ravel().tolist())
    return _core.to_list(_dlpack.borrow(data, name))


def describe(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "scalar"
