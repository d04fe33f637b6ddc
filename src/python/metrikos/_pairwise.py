"""A divergence between the rows of two matrices: of every pair, or of each row and its nearest."""

import functools
import operator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, as_output, describe
from metrikos._dlpack import SupportsDLPack
from metrikos._weights import Empty, NanPolicy, Options, without_units


class Neighbours(NamedTuple):
    """Pairs of rows in order of i, then rising value, then j. Every i has the same number."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    value: NDArray[np.float64]


def _options(metric: str, *options: Any) -> Options:
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a name, such as 'js', not {type(metric).__name__}")
    return Options(metric.replace("_", "-"), *options)


def _matrices(a: Numbers, b: Numbers | None, options: Options) -> Inputs:
    named = {"a": a} if b is None else {"a": a, "b": b}
    inputs = Inputs(without_units(named, options), in_place=True)
    for name, matrix in zip(named, inputs.operands, strict=True):
        if len(matrix.shape) != 2:
            raise ValueError(
                f"{name} has the shape {describe(matrix.shape)}, "
                "but must be a matrix with a distribution in each row"
            )
    return inputs


def pairwise(
    metric: str,
    a: Numbers,
    b: Numbers | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: SupportsDLPack | None = None,
    base: float | None = None,
    alpha: float | None = None,
    convention: Literal["entropy-gpu"] | None = None,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The matrix of a divergence, such as "js" or "kl", from each row of `a` to each row of `b`, or of `a` again.

    `dtype` is float64 or float32. With `out`, a C-contiguous array on the host or the GPU, the values are written
    there, in its dtype, and it is returned. The other keywords are those of the metric's own function.
    """
    options = _options(metric, base, alpha, normalize, empty, log, nan_policy, convention)
    plan = options.plan()
    kind = np.dtype(dtype)
    if kind not in (np.float64, np.float32):
        raise ValueError(f"dtype must be float32 or float64, not {kind}")
    inputs = _matrices(a, b, options)
    first, second = inputs.operands[0], inputs.operands[-1]
    shape = (first.shape[0], second.shape[0])
    fill = functools.partial(_core.pairwise, plan, first, second, "a" if b is None else "b")
    if out is None:
        return inputs.result(shape, kind.name, fill)
    target = as_output(out, shape)
    if dtype is not None and target.dtype != kind.name:
        raise ValueError(f"dtype is {kind}, but out holds {target.dtype}")
    fill(target)
    return out


def nearest(
    metric: str,
    a: Numbers,
    b: Numbers | None = None,
    *,
    top_k: int,
    base: float | None = None,
    alpha: float | None = None,
    convention: Literal["entropy-gpu"] | None = None,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
) -> Neighbours:
    """The `top_k` smallest values in each row of `pairwise(metric, a, b)`, which is never held whole.

    A tie goes to the lower j, and NaN is last. Without `b`, the rows of `a` meet each other, and j is never i.
    The other keywords are those of the metric's own function.
    """
    options = _options(metric, base, alpha, normalize, empty, log, nan_policy, convention)
    plan = options.plan()
    if not hasattr(top_k, "__index__"):
        raise TypeError(f"top_k must be an integer, not {type(top_k).__name__}")
    if operator.index(top_k) < 1:
        raise ValueError(f"top_k must be at least 1, but is {top_k}")
    operands = _matrices(a, b, options).operands
    found = _core.nearest(plan, operands[0], operands[-1], b is None, min(operator.index(top_k), 2**62))
    rows = np.frombuffer(found, [("i", np.int64), ("j", np.int64), ("value", np.float64)])
    return Neighbours(rows["i"].copy(), rows["j"].copy(), rows["value"].copy())
