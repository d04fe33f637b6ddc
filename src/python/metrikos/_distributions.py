"""Entropy and divergences.

The functions share their arguments, which `_ARGUMENTS` explains.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, describe, numpy_result
from metrikos._weights import Axis, Empty, NanPolicy, Options, compute

_ARGUMENTS = """

    As in SciPy, the inputs are normalised and broadcast, and masked elements are left out. They may be arrays
    on the host or the GPU, or SciPy's sparse matrices. The result is a float, or an f64 array.

    axis        each slice along this axis, or tuple of axes, is a distribution; None takes all elements as one
    keepdims    keeps the summed axes, with a length of 1
    nan_policy  "raise" makes NaN an error, "omit" leaves it out, and "propagate" makes its slice's value NaN
    log         the inputs are logarithms of weights, such as logits; -inf is a weight of zero
    normalize   False takes the weights as given
    empty       "nan" lets an all-zero slice give NaN, where "error" raises ValueError
    """


def _is_doubled(convention: str | None) -> bool:
    if convention not in (None, "entropy-gpu"):
        raise ValueError(f"the only convention is 'entropy-gpu', not {convention!r}")
    return convention is not None


def entropy(
    pk: Numbers,
    qk: Numbers | None = None,
    base: float | None = None,
    axis: Axis = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """-sum p log p, or with `qk` the KL divergence."""
    if qk is not None:
        return compute(
            {"pk": pk, "qk": qk}, axis, keepdims, Options("kl", base, None, normalize, empty, log, nan_policy)
        )
    return compute(
        {"pk": pk}, axis, keepdims, Options("entropy", base, None, normalize, empty, log, nan_policy)
    )


def cross_entropy(
    pk: Numbers,
    qk: Numbers,
    base: float | None = None,
    axis: Axis = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """-sum p log q."""
    return compute(
        {"pk": pk, "qk": qk},
        axis,
        keepdims,
        Options("cross-entropy", base, None, normalize, empty, log, nan_policy),
    )


def kl(
    pk: Numbers,
    qk: Numbers,
    base: float | None = None,
    axis: Axis = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """sum p log(p/q)."""
    return compute(
        {"pk": pk, "qk": qk}, axis, keepdims, Options("kl", base, None, normalize, empty, log, nan_policy)
    )


def js(
    pk: Numbers,
    qk: Numbers,
    base: float | None = None,
    axis: Axis = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """The Jensen-Shannon divergence. SciPy's `jensenshannon` is its square root."""
    return compute(
        {"pk": pk, "qk": qk}, axis, keepdims, Options("js", base, None, normalize, empty, log, nan_policy)
    )


def hellinger(
    pk: Numbers,
    qk: Numbers,
    axis: Axis = 0,
    *,
    convention: Literal["entropy-gpu"] | None = None,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """sqrt(sum (sqrt p - sqrt q)^2 / 2), or twice that in entropy-gpu's convention."""
    return compute(
        {"pk": pk, "qk": qk},
        axis,
        keepdims,
        Options("hellinger", None, None, normalize, empty, log, nan_policy, _is_doubled(convention)),
    )


def alpha(
    pk: Numbers,
    qk: Numbers,
    alpha: float,
    axis: Axis = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """4/(1-a^2) (1 - sum p^((1-a)/2) q^((1+a)/2)): KL(p, q) at -1 and KL(q, p) at 1."""
    return compute(
        {"pk": pk, "qk": qk}, axis, keepdims, Options("alpha", None, alpha, normalize, empty, log, nan_policy)
    )


def renyi(
    pk: Numbers,
    qk: Numbers,
    alpha: float,
    base: float | None = None,
    axis: Axis = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
    keepdims: bool = False,
) -> Any:
    """log(sum p^a q^(1-a))/(a-1) for a >= 0: KL at 1."""
    return compute(
        {"pk": pk, "qk": qk}, axis, keepdims, Options("renyi", base, alpha, normalize, empty, log, nan_policy)
    )


for _function in (entropy, cross_entropy, kl, js, hellinger, alpha, renyi):
    _function.__doc__ = f"{_function.__doc__}{_ARGUMENTS}"


def pairwise(
    metric: str,
    a: Numbers,
    b: Numbers | None = None,
    *,
    base: float | None = None,
    alpha: float | None = None,
    convention: Literal["entropy-gpu"] | None = None,
    normalize: bool = True,
    empty: Empty = "error",
    log: bool = False,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The matrix of a divergence, such as "js" or "kl", from each row of `a` to each row of `b`, or of `a` again.

    The keywords are those of the metric's own function.
    """
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a name, such as 'js', not {type(metric).__name__}")
    options = Options(
        metric.replace("_", "-"), base, alpha, normalize, empty, log, nan_policy, _is_doubled(convention)
    )
    matrices = {"a": a} if b is None else {"a": a, "b": b}
    inputs = Inputs(matrices, in_place=True)
    for name, matrix in zip(matrices, inputs.operands, strict=True):
        if len(matrix.shape) != 2:
            raise ValueError(
                f"{name} has the shape {describe(matrix.shape)}, "
                "but must be a matrix with a distribution in each row"
            )
    first, second = inputs.operands[0], inputs.operands[-1]
    fill = functools.partial(_core.pairwise, options.checked(), first, second, "a" if b is None else "b")
    return inputs.result((first.shape[0], second.shape[0]), "float64", fill)


def mutual_information(table: Numbers, base: float | None = None, *, nan_policy: NanPolicy = "raise") -> Any:
    """The mutual information of two variables, from the table of their joint weights or counts.

    The table may be sparse. A masked cell counts as 0, and so does NaN with `nan_policy="omit"`.
    """
    given: Any = table
    filled = given.filled(0) if np.ma.is_masked(given) else given
    (cells,) = Inputs({"table": filled}, in_place=True).operands
    options = Options("kl", base, nan_policy=nan_policy).checked()
    return numpy_result((1,), "float64", functools.partial(_core.mutual_information, options, cells))[0]


def normalize(pk: Numbers) -> Any:
    """The weights over the sum of them all, which may be past the range of a float."""
    inputs = Inputs({"pk": pk})
    (weights,) = inputs.arrays
    return inputs.result(weights.shape, inputs.dtype, functools.partial(_core.normalize, weights))


def _from_row(
    metric: str, inputs: int, takes_base: bool, takes_alpha: bool, meaning: str
) -> Callable[..., Any]:
    """A function with the parameters of `renyi`, less those that the metric does not take."""
    full = inspect.signature(renyi)
    takes = {"qk": inputs == 2, "alpha": takes_alpha, "base": takes_base}
    signature = full.replace(
        parameters=[full.parameters[name] for name in full.parameters if takes.get(name, True)]
    )

    def function(*arguments: Any, **options: Any) -> Any:
        bound = signature.bind(*arguments, **options)
        bound.apply_defaults()
        given = bound.arguments
        weights = {name: given[name] for name in ("pk", "qk")[:inputs]}
        chosen = Options(metric, **{name: given[name] for name in Options._fields if name in given})
        return compute(weights, given["axis"], given["keepdims"], chosen)

    function.__doc__ = meaning + _ARGUMENTS
    function.__dict__["__signature__"] = signature
    return function


def from_table() -> dict[str, Callable[..., Any]]:
    """A function for each row of the kernels' table of metrics, by the row's name."""
    return {row[0]: _from_row(*row) for row in _core.distribution_metrics()}
