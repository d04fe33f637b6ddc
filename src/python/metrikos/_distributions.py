"""Entropy and divergences, with a function for each row of the kernels' table of metrics."""

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, numpy_result
from metrikos._labels import entropy_of_labels, information_of_labels
from metrikos._weights import Axis, Empty, NanPolicy, Options, compute_any, without_units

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


_REMARKS = {
    "entropy": ", or with `qk` the KL divergence. With `labels=True`, of how often each value in `pk` occurs",
    "js": ". SciPy's `jensenshannon` is its square root",
    "hellinger": ', or twice that with `convention="entropy-gpu"`',
    "alpha": ": KL(p, q) at -1 and KL(q, p) at 1",
    "renyi": " for a >= 0: KL at 1",
}

_SOURCE = """
def {name}({positional}, axis=0, *, {keywords}normalize=True, empty="error", log=False, nan_policy="raise", keepdims=False):
    options = ({metric}, base, alpha, normalize, empty, log, nan_policy, convention)
    if labels:
        return entropy_of_labels(pk, qk, axis, keepdims, options)
    return compute_any(pk, {second}, axis, keepdims, options)
"""


def _from_row(
    metric: str, inputs: int, takes_base: bool, takes_alpha: bool, meaning: str
) -> Callable[..., Any]:
    """Generates the metric's function from source, as dataclasses do: Signature.bind() is slower than a small call."""
    name = metric.replace("-", "_")
    second = ["qk"] if inputs == 2 else ["qk=None"] if metric == "entropy" else []
    source = _SOURCE.format(
        name=name,
        positional=", ".join(["pk", *second, *["alpha"] * takes_alpha, *["base=None"] * takes_base]),
        keywords={"hellinger": "convention=None, ", "entropy": "labels=False, "}.get(metric, ""),
        second="qk" if inputs == 2 else "pk if qk is None else qk",
        metric='"entropy" if qk is None else "kl"' if metric == "entropy" else repr(metric),
    )
    # A parameter that the metric does not take is a global of None.
    scope: dict[str, Any] = dict.fromkeys(("qk", "base", "alpha", "convention", "labels"))
    scope |= {"__name__": "metrikos", "compute_any": compute_any, "entropy_of_labels": entropy_of_labels}
    made: dict[str, Callable[..., Any]] = {}
    exec(source, scope, made)
    made[name].__doc__ = f"{meaning}{_REMARKS.get(metric, '')}.{_ARGUMENTS}"
    return made[name]


def from_table() -> list[Callable[..., Any]]:
    """A function for each row of the kernels' table of metrics."""
    return [_from_row(*row) for row in _core.distribution_metrics()]


if TYPE_CHECKING:  # for type checkers, which do not run from_table()

    class _Shared(TypedDict, total=False):
        normalize: bool
        empty: Empty
        log: bool
        nan_policy: NanPolicy
        keepdims: bool

    def entropy(
        pk: Numbers | Iterable[Any],
        qk: Numbers | None = None,
        base: float | None = None,
        axis: Axis = 0,
        *,
        labels: bool = False,
        **shared: Unpack[_Shared],
    ) -> Any: ...
    def kl(
        pk: Numbers, qk: Numbers, base: float | None = None, axis: Axis = 0, **shared: Unpack[_Shared]
    ) -> Any: ...
    def hellinger(
        pk: Numbers,
        qk: Numbers,
        axis: Axis = 0,
        *,
        convention: Literal["entropy-gpu"] | None = None,
        **shared: Unpack[_Shared],
    ) -> Any: ...
    def alpha(pk: Numbers, qk: Numbers, alpha: float, axis: Axis = 0, **shared: Unpack[_Shared]) -> Any: ...
    def renyi(
        pk: Numbers,
        qk: Numbers,
        alpha: float,
        base: float | None = None,
        axis: Axis = 0,
        **shared: Unpack[_Shared],
    ) -> Any: ...

    cross_entropy = js = kl


def mutual_information(
    table: Numbers | tuple[Any, Any],
    base: float | None = None,
    *,
    nan_policy: NanPolicy = "raise",
    labels: bool = False,
) -> Any:
    """The mutual information of two variables, from the table of their joint weights or counts.

    The table may be sparse. A masked cell counts as 0, and so does NaN with `nan_policy="omit"`.

    With `labels=True` it takes a pair (x, y) of lists of strings, numbers or categories, with a row for each
    observation. None, NaN and nulls are missing, and `nan_policy="omit"` leaves their rows out.
    """
    options = Options("kl", base, nan_policy=nan_policy)
    if labels:
        return information_of_labels(table, options)
    given: Any = table
    filled = given.filled(0) if np.ma.is_masked(given) else given
    (cells,) = Inputs(without_units({"table": filled}, options), in_place=True).operands
    plan = options.plan()
    return numpy_result((1,), "float64", functools.partial(_core.mutual_information, plan, cells))[0]


def normalize(pk: Numbers) -> Any:
    """The weights over the sum of them all, which may be past the range of a float."""
    inputs = Inputs(without_units({"pk": pk}, Options("entropy")))
    (weights,) = inputs.arrays
    return inputs.result(weights.shape, inputs.dtype, functools.partial(_core.normalize, weights))
