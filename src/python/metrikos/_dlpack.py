"""Borrows other libraries' arrays through DLPack, and gives results back as their kind of array."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from metrikos import _core

_DEVICE_NAMES = {2: "CUDA", 8: "Metal", 10: "ROCm", 13: "CUDA", 14: "oneAPI"}

# The device and its stream never change once Kokkos has started.
_stream_on = functools.cache(_core.stream_on)


class SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


def _is_array_of(library: str, kind: str, data: object) -> bool:
    """Never imports the library: if the caller has not, `data` is not its array."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


def without_grad(data: Any, name: str) -> Any:
    """Refuses a tensor whose gradient would be silently lost."""
    if not _is_array_of("torch", "Tensor", data):
        return data
    if data.requires_grad:
        if sys.modules["torch"].is_grad_enabled():
            raise ValueError(
                f"{name} requires grad, but Metrikos computes no gradients; pass {name}.detach(), or call under torch.no_grad()"
            )
        data = data.detach()
    return data.resolve_neg() if data.is_neg() else data  # DLPack cannot express a lazy negation


def converts_to_numpy(data: Any) -> bool:
    return hasattr(data, "__array__") or hasattr(data, "__array_interface__")


def is_for_numpy(data: Any) -> bool:
    """Whether NumPy is to convert this: anything but a DLPack object, and a host array that NumPy knows."""
    if isinstance(data, np.ndarray) or not hasattr(data, "__dlpack_device__"):
        return True
    if not converts_to_numpy(data):
        return False
    kind = int(data.__dlpack_device__()[0])
    if _core.is_own_gpu(kind):
        return False
    if _core.is_host(kind):
        return not str(getattr(data, "dtype", "")).endswith("bfloat16")  # which NumPy lacks
    # Of the libraries with arrays that this build cannot read, JAX copies them to the host when NumPy asks.
    return _is_array_of("jax", "Array", data)


def _on_own_device(data: Any) -> contextlib.AbstractContextManager[Any]:
    """PyTorch and CuPy take the pending work, and new memory, from the device that is current."""
    if _is_array_of("torch", "Tensor", data):
        return sys.modules["torch"].cuda.device(data.device.index)  # type: ignore[no-any-return]
    return data.device if _is_array_of("cupy", "ndarray", data) else contextlib.nullcontext()


def _capsule(data: Any, **options: int) -> Any:
    try:
        return data.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # a producer from before DLPack 1.0
        return data.__dlpack__(**options)


def borrow(data: Any, name: str, output: bool = False) -> _core.Array:
    """The array, without a copy. On a GPU, our kernels will wait for the work that its library has queued."""
    if output and _is_array_of("jax", "Array", data):  # its tensors do not say that they are read-only
        raise ValueError(f"{name} must be writable, and a JAX array is not")
    kind, number = map(int, data.__dlpack_device__())
    if not _core.is_host(kind) and not _core.is_own_gpu(kind):
        raise ValueError(
            f"{name} is on {_DEVICE_NAMES.get(kind, f'DLPack type {kind}')} device {number}, which this build of Metrikos cannot read; copy it to the host, or use a build for that GPU"
        )
    try:
        if _core.is_host(kind):
            return _core.Array(_capsule(data), name, output)
        stream = _stream_on(number)
        with _on_own_device(data):
            return _core.Array(_capsule(data, stream=stream), name, output)
    except BufferError as error:
        raise ValueError(f"{name} cannot be shared through DLPack: {error}") from None


def _from_dlpack_of(data: Any) -> Callable[[Any], Any] | None:
    """Looks in the array's namespace, then in the packages of its class and of that class's bases."""
    libraries = [data.__array_namespace__()] if hasattr(data, "__array_namespace__") else []
    libraries += [sys.modules.get(kind.__module__.partition(".")[0]) for kind in type(data).__mro__]
    return next((library.from_dlpack for library in libraries if hasattr(library, "from_dlpack")), None)


def _pooled_like(data: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """An array from PyTorch's or CuPy's pool, which is faster than the GPU's allocator and may hold all its memory."""
    if _is_array_of("torch", "Tensor", data):
        return data.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
    if _is_array_of("cupy", "ndarray", data):
        with data.device:
            return sys.modules["cupy"].empty(shape, dtype)
    return None


def result_like(
    data: Any, device: int | None, shape: tuple[int, ...], dtype: str, fill: Callable[[_core.Array], None]
) -> Any:
    """A new array of the kind of `data`, on `device` or the host, which `fill` has written."""
    if (out := _pooled_like(data, shape, dtype)) is not None:
        fill(borrow(out, "the result", output=True))
        return out
    out = _core.empty(shape, dtype, device)
    fill(filled := _core.Array(out, "the result", True))
    if (from_dlpack := _from_dlpack_of(data)) is None:
        return out
    result = from_dlpack(out)
    if str(getattr(result, "dtype", "")) == "int32" and max(_core.to_list(filled)) >= 2**31:
        raise ValueError("the counts overflow the input library's 32-bit integers; in JAX, set jax_enable_x64")
    return result
