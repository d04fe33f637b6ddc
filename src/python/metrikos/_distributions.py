"""Entropy and divergences.

As in SciPy, inputs are normalised and broadcast, and each slice along `axis` is one distribution; `axis=None`
takes all elements as one. `normalize=False` takes the weights as given, and `empty="nan"` lets an all-zero slice
give NaN. The result is a float, or an f64 array.
"""

import contextlib
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrikos import _core
from metrikos._arrays import as_reals

Empty = Literal["error", "nan"]


def _compute(
    metric: str,
    inputs: tuple[ArrayLike, ...],
    axis: int | None,
    normalize: bool,
    empty: Empty,
    base: float | None = None,
    order: float | None = None,
    doubled: bool = False,
) -> Any:
    if empty not in ("error", "nan"):
        raise ValueError(f"empty must be 'error' or 'nan', not {empty!r}")
    arrays = as_reals(*inputs)
    if arrays[0].shape != arrays[-1].shape:
        with contextlib.suppress(ValueError):  # the kernel names both shapes
            arrays = as_reals(*np.broadcast_arrays(*arrays))
    shape = arrays[0].shape or (1,)
    if axis is not None and not -len(shape) <= axis < len(shape):
        raise ValueError(f"there is no axis {axis} in an array of shape {' x '.join(map(str, shape))}")
    axis = None if axis is None or len(shape) == 1 else axis % len(shape)
    out = np.empty(1 if axis is None else shape[:axis] + shape[axis + 1 :])
    _core.distribution(
        metric, arrays[0], arrays[-1], axis, base, order, bool(normalize), doubled, empty == "nan", out
    )
    return out[0] if axis is None else out


def entropy(
    pk: ArrayLike,
    qk: ArrayLike | None = None,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """-sum p log p, or with `qk` the KL divergence."""
    if qk is not None:
        return _compute("kl", (pk, qk), axis, normalize, empty, base)
    return _compute("entropy", (pk,), axis, normalize, empty, base)


def cross_entropy(
    pk: ArrayLike,
    qk: ArrayLike,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """-sum p log q."""
    return _compute("cross-entropy", (pk, qk), axis, normalize, empty, base)


def kl(
    pk: ArrayLike,
    qk: ArrayLike,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """sum p log(p/q)."""
    return _compute("kl", (pk, qk), axis, normalize, empty, base)


def js(
    pk: ArrayLike,
    qk: ArrayLike,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """The Jensen-Shannon divergence. SciPy's `jensenshannon` is its square root."""
    return _compute("js", (pk, qk), axis, normalize, empty, base)


def hellinger(
    pk: ArrayLike,
    qk: ArrayLike,
    axis: int | None = 0,
    *,
    convention: Literal["entropy-gpu"] | None = None,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """sqrt(sum (sqrt p - sqrt q)^2 / 2), or twice that in entropy-gpu's convention."""
    if convention not in (None, "entropy-gpu"):
        raise ValueError(f"the only convention is 'entropy-gpu', not {convention!r}")
    return _compute("hellinger", (pk, qk), axis, normalize, empty, doubled=convention is not None)


def alpha(
    pk: ArrayLike,
    qk: ArrayLike,
    alpha: float,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """4/(1-a^2) (1 - sum p^((1-a)/2) q^((1+a)/2)): KL(p, q) at -1 and KL(q, p) at 1."""
    return _compute("alpha", (pk, qk), axis, normalize, empty, order=alpha)


def renyi(
    pk: ArrayLike,
    qk: ArrayLike,
    alpha: float,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """log(sum p^a q^(1-a))/(a-1) for a >= 0: KL at 1."""
    return _compute("renyi", (pk, qk), axis, normalize, empty, base, alpha)


def normalize(pk: ArrayLike) -> NDArray[Any]:
    """The weights over the sum of them all, which may be past the range of a float."""
    (weights,) = as_reals(pk)
    out = np.empty_like(weights)
    _core.normalize(weights, out)
    return out
