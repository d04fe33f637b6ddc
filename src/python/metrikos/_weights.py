"""The path from a distribution metric's arguments to the kernels: axes, masks, sparse matrices and options."""

import functools
import operator
import sys
from typing import Any, Literal, NamedTuple

import numpy as np

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, describe, numpy_result

Axis = int | tuple[int, ...] | None
Empty = Literal["error", "nan"]
NanPolicy = Literal["raise", "omit", "propagate"]

_IMMUTABLE = (type(None), bool, int, float, str)


class Options(NamedTuple):
    metric: str
    base: float | None = None
    alpha: float | None = None
    normalize: bool = True
    empty: Empty = "error"
    log: bool = False
    nan_policy: NanPolicy = "raise"
    convention: str | None = None

    def plan(self) -> _core.Plan:
        if self.empty not in ("error", "nan"):
            raise ValueError(f"empty must be 'error' or 'nan', not {self.empty!r}")
        return _core.Plan(
            self.metric,
            base=_number(self.base, "base"),
            alpha=_number(self.alpha, "alpha"),
            normalize=_flag(self.normalize, "normalize"),
            empty_is_nan=self.empty == "nan",
            log=_flag(self.log, "log"),
            nan_policy=str(self.nan_policy),
            convention=None if self.convention is None else str(self.convention),
        )


def _flag(value: Any, name: str) -> bool:
    if value is True or value is False:
        return value
    if not isinstance(value, int | np.bool_ | np.integer | None):
        raise TypeError(f"{name} must be True or False, and applies to all the inputs alike, but is {value!r}")
    return bool(value)


def without_units(weights: dict[str, Any], options: Options) -> dict[str, Any]:
    """Astropy's quantities and columns as plain numbers. A unit is dropped only where normalising cancels it."""
    units = sys.modules.get("astropy.units")
    if units is None:
        return weights
    plain = dict(weights)
    for name, data in weights.items():
        unit: Any = getattr(data, "unit", None)
        if not isinstance(unit, units.UnitBase | units.FunctionUnitBase):
            continue
        if isinstance(unit, units.FunctionUnitBase) or {units.mag, units.dex, units.dB} & set(unit.bases):
            raise ValueError(f"{name} is in {unit}, a logarithmic unit; convert it to a linear one")
        if options.normalize and not options.log:
            continue
        if not unit.is_equivalent(units.one):
            raise ValueError(
                f"{name} is in {unit}, but with {'log=True' if options.log else 'normalize=False'} the value would depend on that unit; pass plain numbers, as {name}.to_value(UNIT) gives"
            )
        plain[name] = data.value * unit.to(units.one)
    return plain


def _number(value: Any, name: str) -> float | None:
    if value is not None and not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    return None if value is None else float(value)


def _axes_of(axis: Axis, shape: tuple[int, ...]) -> list[int]:
    """The summed axes, counted from 0."""
    if axis is None:
        return list(range(len(shape)))
    axes = []
    for given in axis if isinstance(axis, tuple | list) else (axis,):
        if not hasattr(given, "__index__"):
            raise TypeError(f"axis must be an integer, a tuple of them or None, not {axis!r}")
        if not -len(shape) <= given < len(shape):
            raise ValueError(f"there is no axis {given} in an array of shape {describe(shape)}")
        axes.append(operator.index(given) % len(shape))
    if not axes or len(set(axes)) < len(axes):
        raise ValueError(f"axis must name one or more axes, each once, but is {axis!r}")
    return axes


def _without_masked(weights: dict[str, Any], axis: Axis, keepdims: bool, options: Options) -> Any:
    """As in SciPy, an element that either input masks is left out of both, and a slice with none left gives NaN."""
    given = {name: data.toarray() if hasattr(data, "toarray") else data for name, data in weights.items()}
    stored: dict[str, Any] = {name: np.ma.getdata(data) for name, data in given.items()}
    shape = Inputs(stored, in_place=True).common_shape
    if shape is None:
        return compute(stored, axis, keepdims, options)  # raises the error that names both shapes
    mask = np.broadcast_to(
        functools.reduce(np.logical_or, map(np.ma.getmaskarray, given.values())), shape or (1,)
    )
    all_masked = mask.all(tuple(_axes_of(axis, mask.shape)), keepdims=True)
    no_weight = np.nan if options.nan_policy == "omit" else -np.inf if options.log else 0
    filler = np.where(all_masked, 1, no_weight).astype("float16")
    value = compute(
        {
            name: np.where(
                mask, filler.astype(data.dtype) if data.dtype.kind == "f" else filler.astype(float), data
            )
            for name, data in stored.items()
        },
        axis,
        keepdims,
        options,
    )
    return np.where(all_masked.reshape(np.shape(value)), np.nan, value)[()]


def _broadcastable(weights: dict[str, Any]) -> dict[str, Any]:
    """A sparse row or column becomes dense beside an input of another shape."""
    if not any(hasattr(data, "tocsr") for data in weights.values()):
        return weights
    differ = len({np.shape(data) for data in weights.values()}) > 1
    return {
        name: data.toarray() if differ and hasattr(data, "tocsr") and 1 in data.shape else data
        for name, data in weights.items()
    }


@functools.lru_cache(maxsize=64, typed=True)
def _kept_plan(*options: Any) -> _core.Plan | None:
    return Options(*options).plan() if all(isinstance(option, _IMMUTABLE) for option in options) else None


def _plan_of(options: tuple[Any, ...]) -> _core.Plan:
    """Making a plan takes as long as a small call, so the latest are kept."""
    try:
        plan = _kept_plan(*options)
    except TypeError:  # an option cannot be hashed, or plan() will raise this again
        plan = None
    return Options(*options).plan() if plan is None else plan


def compute_any(pk: Numbers, qk: Numbers, axis: Axis, keepdims: bool, options: tuple[Any, ...]) -> Any:
    """compute(), with a short path for NumPy's vectors. `options` has the fields of Options."""
    is_whole = (type(axis) is int and -1 <= axis <= 0) or axis is None
    if is_whole and not keepdims and type(pk) is type(qk) is np.ndarray:
        value = _core.distribution_of_vectors(_plan_of(options), pk, qk)
        if value is not None:
            return np.float64(value)
    return compute({"pk": pk} if qk is pk else {"pk": pk, "qk": qk}, axis, keepdims, Options(*options))


def compute(weights: dict[str, Numbers], axis: Axis, keepdims: bool, options: Options) -> Any:
    weights = without_units(weights, options)
    if any(type(data) is not np.ndarray and np.ma.is_masked(data) for data in weights.values()):
        return _without_masked(weights, axis, keepdims, options)
    inputs = Inputs(_broadcastable(weights), in_place=True)
    p, q = inputs.operands[0], inputs.operands[-1]
    shape = (p.shape if inputs.common_shape is None else inputs.common_shape) or (1,)
    axes = _axes_of(axis, shape)
    fill = functools.partial(
        _core.distribution, _plan_of(options), p, q, axes if len(axes) < len(shape) else []
    )
    kept = tuple(1 if d in axes else n for d, n in enumerate(shape) if keepdims or d not in axes)
    if len(axes) == len(shape):
        return numpy_result(kept or (1,), "float64", fill)[... if keepdims else 0]
    return inputs.result(kept, "float64", fill)
