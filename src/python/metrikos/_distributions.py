"""Entropy and divergences.

As in SciPy, inputs are normalised and broadcast, and each slice along `axis` is one distribution; `axis=None`
takes all elements as one. `normalize=False` takes the weights as given, and `empty="nan"` lets an all-zero slice
give NaN. The result is a float, or an f64 array, which for a GPU input stays on the GPU.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, describe, numpy_result

Empty = Literal["error", "nan"]


def _compute(
    metric: str,
    weights: dict[str, Numbers],
    axis: int | None,
    normalize: bool,
    empty: Empty,
    base: float | None = None,
    order: float | None = None,
    doubled: bool = False,
) -> Any:
    if empty not in ("error", "nan"):
        raise ValueError(f"empty must be 'error' or 'nan', not {empty!r}")
    inputs = Inputs(weights, broadcast=True)
    p, q, common = inputs.arrays[0], inputs.arrays[-1], inputs.common_shape
    shape = (p.shape if common is None else common) or (1,)
    if axis is not None and not -len(shape) <= axis < len(shape):
        raise ValueError(f"there is no axis {axis} in an array of shape {describe(shape)}")
    axis = None if axis is None or len(shape) == 1 else axis % len(shape)
    fill = functools.partial(
        _core.distribution, metric, p, q, common, axis, base, order, bool(normalize), doubled, empty == "nan"
    )
    if axis is None:
        return numpy_result((1,), "float64", fill)[0]
    return inputs.result(shape[:axis] + shape[axis + 1 :], "float64", fill)


def entropy(
    pk: Numbers,
    qk: Numbers | None = None,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """-sum p log p, or with `qk` the KL divergence."""
    if qk is not None:
        return _compute("kl", {"pk": pk, "qk": qk}, axis, normalize, empty, base)
    return _compute("entropy", {"pk": pk}, axis, normalize, empty, base)


def cross_entropy(
    pk: Numbers,
    qk: Numbers,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """-sum p log q."""
    return _compute("cross-entropy", {"pk": pk, "qk": qk}, axis, normalize, empty, base)


def kl(
    pk: Numbers,
    qk: Numbers,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """sum p log(p/q)."""
    return _compute("kl", {"pk": pk, "qk": qk}, axis, normalize, empty, base)


def js(
    pk: Numbers,
    qk: Numbers,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """The Jensen-Shannon divergence. SciPy's `jensenshannon` is its square root."""
    return _compute("js", {"pk": pk, "qk": qk}, axis, normalize, empty, base)


def hellinger(
    pk: Numbers,
    qk: Numbers,
    axis: int | None = 0,
    *,
    convention: Literal["entropy-gpu"] | None = None,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """sqrt(sum (sqrt p - sqrt q)^2 / 2), or twice that in entropy-gpu's convention."""
    if convention not in (None, "entropy-gpu"):
        raise ValueError(f"the only convention is 'entropy-gpu', not {convention!r}")
    return _compute("hellinger", {"pk": pk, "qk": qk}, axis, normalize, empty, doubled=convention is not None)


def alpha(
    pk: Numbers,
    qk: Numbers,
    alpha: float,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """4/(1-a^2) (1 - sum p^((1-a)/2) q^((1+a)/2)): KL(p, q) at -1 and KL(q, p) at 1."""
    return _compute("alpha", {"pk": pk, "qk": qk}, axis, normalize, empty, order=alpha)


def renyi(
    pk: Numbers,
    qk: Numbers,
    alpha: float,
    base: float | None = None,
    axis: int | None = 0,
    *,
    normalize: bool = True,
    empty: Empty = "error",
) -> Any:
    """log(sum p^a q^(1-a))/(a-1) for a >= 0: KL at 1."""
    return _compute("renyi", {"pk": pk, "qk": qk}, axis, normalize, empty, base, alpha)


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
        return _compute(
            metric,
            weights,
            given["axis"],
            given["normalize"],
            given["empty"],
            given.get("base"),
            given.get("alpha"),
        )

    function.__doc__ = meaning
    function.__dict__["__signature__"] = signature
    return function


def from_table() -> dict[str, Callable[..., Any]]:
    """A function for each row of the kernels' table of metrics, by the row's name."""
    return {row[0]: _from_row(*row) for row in _core.distribution_metrics()}
