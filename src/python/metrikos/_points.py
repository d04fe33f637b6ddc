"""Pair-distance histograms and correlation functions."""

import functools
import math
import operator
import warnings
from typing import Any, Literal, NamedTuple

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, as_list, describe
from metrikos._boxes import boxes_of
from metrikos._units import without_units
from metrikos._weights import _number

Norm = Literal["l2", "l1", "max"]
LineOfSight = Literal["z", "midpoint"]
Precision = Literal["f32", "f64"]


class _Estimates(NamedTuple):
    xi: Any
    """For each bin: shaped as pair_counts() is. NaN where the randoms have no pair."""
    wp: Any
    """With pi_edges, for each bin of rp."""
    multipoles: Any
    """With mu_bins, a row for each of l = 0, 2 and 4."""
    covariance: Any
    """With a jackknife: of wp, or of the multipoles' rows joined, or else of xi."""


class Correlation(_Estimates):
    """Unpacks as xi, wp, multipoles and covariance. A member is None where the options do not call for it."""

    dd: Any = None
    """The int64 counts of pairs, shaped as xi is. The next three need randoms."""
    dr: Any = None
    """With two sets of points, those of the first with the randoms of the second."""
    rd: Any = None
    """With two sets of points, those of the second with the randoms of the first."""
    rr: Any = None
    dd_weighted: Any = None
    """With any weights, this and the next three are the sums of the pairs' weights."""
    dr_weighted: Any = None
    rd_weighted: Any = None
    rr_weighted: Any = None
    region_estimates: Any = None
    """With a jackknife, a row for each region: what `covariance` is of, estimated without that region."""
    _stored_rr: dict[str, bytes] | None = None


def _count(value: int | None, name: str, least: int) -> int:
    """Validates a whole-number option. None becomes 0."""
    try:
        count = 0 if value is None else operator.index(value)
    except TypeError:
        count = -1
    if value is not None and not least <= count < 2**31:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return count


def _bins(
    edges: Numbers,
    norm: str,
    los: str | None,
    sky: bool,
    omega_m: float | None,
    precision: str,
    **second_axes: Any,
) -> dict[str, Any]:
    """The options that are given. A second axis is NAME_bins or NAME_edges."""
    bins: dict[str, Any] = {"norm": str(norm), "sky": bool(sky), "precision": str(precision)}
    for name, given in second_axes.items():
        if given is not None and name.endswith("_bins"):
            bins[name] = _count(given, name, 1)
        elif given is not None:
            bins[name] = as_list(given, name)
            if len(bins[name]) < 2:
                raise ValueError(
                    f"{name} needs 2 or more edges, such as [0, 20, 40], but has {len(bins[name])}"
                )
    if omega_m is not None:
        bins["omega_m"] = _number(omega_m, "omega_m")
    if los is not None:
        bins["los"] = str(los)
    return bins | {"edges": as_list(edges, "edges")}


def _lend(*sets: dict[str, Numbers | None]) -> tuple[Inputs, list[_core.Array | None]]:
    """Each set has its points, weights and regions, by name. One that has no points is left out."""
    given = []
    for members in sets:
        name, *others = members
        if members[name] is not None:
            given.append((name, members))
        elif stray := [other for other in others if members[other] is not None]:
            raise ValueError(f"{stray[0]} is given, but {name} is not")
    if sets[0][next(iter(sets[0]))] is None:
        raise ValueError("points is None, but must be N x 3")
    inputs = Inputs({name: members[name] for name, members in given})
    arrays: list[_core.Array | None] = []
    for (name, members), points in zip(given, inputs.arrays, strict=True):
        if len(points.shape) not in (2, 3) or points.shape[-1] not in (2, 3):
            raise ValueError(
                f"{name} is {describe(points.shape)}, but points must be N x 3, or N x 2 in a plane"
            )
        lists = [None if data is None else inputs.borrow(data, key) for key, data in list(members.items())[1:]]
        arrays += [points, *lists]
    return inputs, arrays


def _boxes(box: Numbers | None, arrays: list[_core.Array | None]) -> dict[str, Any]:
    """The option for the box of what _lend() returned."""
    shapes = [points.shape for points in arrays[::3] if points is not None]
    frames = max((shape[0] for shape in shapes if len(shape) == 3), default=None)
    return {} if box is None else {"boxes": boxes_of(box, frames, shapes[0][-1])}


def pair_counts(
    points: Numbers,
    edges: Numbers,
    points2: Numbers | None = None,
    box: Numbers | None = None,
    *,
    norm: Norm = "l2",
    weights: Numbers | None = None,
    weights2: Numbers | None = None,
    mu_bins: int | None = None,
    pi_edges: Numbers | None = None,
    los: LineOfSight | None = None,
    sky: bool = False,
    omega_m: float | None = None,
    precision: Precision = "f64",
) -> Any:
    """The pairs with edges[k] <= r < edges[k + 1]: unordered distinct ones, or every pair from the two sets.

    The points are N x 3, N x 2 in a plane, or F x N x 3 for the sum over F frames. With `sky`, the columns are RA
    and Dec in degrees and perhaps distance; without a distance the edges are degrees. With `omega_m` the third
    column is a redshift, and distances are comoving, in Mpc/h, in a flat universe with no radiation.

    A periodic `box` is one side, or one for each axis with inf for an open one; three lengths and three angles in
    degrees; or a matrix whose rows are its edge vectors. With a first axis of F, it is a box for each frame.

    Quantities with units are converted to the unit of `points`, or on the sky to degrees.

    With `mu_bins` or `pi_edges` the result has a row for each bin of s or rp. They are measured along `los`: by
    default "z", and "midpoint" on the sky.

    The counts are int64. With weights, the result is the float64 sums of the products of the pairs' weights.
    It is on the GPU if the points are. With precision="f32", plain counts round to float32: a GPU is then faster,
    but a pair near an edge may change bins.
    """
    points, points2, edges, pi_edges, box = without_units(
        sky, points=points, points2=points2, edges=edges, pi_edges=pi_edges, box=box
    )
    bins = _bins(edges, norm, los, sky, omega_m, precision, mu_bins=mu_bins, pi_edges=pi_edges)
    inputs, arrays = _lend(
        {"points": points, "weights": weights, "regions": None},
        {"points2": points2, "weights2": weights2, "regions2": None},
    )
    shape, found, _ = _core.analyse_points(bins | _boxes(box, arrays), arrays, "counts", 0)
    name, dtype = ("dd", "int64") if weights is None and weights2 is None else ("dd_weighted", "float64")
    return inputs.result(shape, dtype, functools.partial(_core.copy_to, found[name]))


def correlation(
    points: Numbers,
    edges: Numbers,
    randoms: Numbers | None = None,
    box: Numbers | None = None,
    *,
    points2: Numbers | None = None,
    randoms2: Numbers | None = None,
    norm: Norm = "l2",
    weights: Numbers | None = None,
    weights2: Numbers | None = None,
    random_weights: Numbers | None = None,
    random_weights2: Numbers | None = None,
    mu_bins: int | None = None,
    pi_edges: Numbers | None = None,
    los: LineOfSight | None = None,
    sky: bool = False,
    omega_m: float | None = None,
    precision: Precision = "f64",
    jackknife: int | None = None,
    regions: Numbers | None = None,
    regions2: Numbers | None = None,
    random_regions: Numbers | None = None,
    random_regions2: Numbers | None = None,
    rr: Correlation | None = None,
) -> Correlation:
    """xi, with wp or the multipoles, and their covariance. The options of pair_counts() mean the same here.

    With `randoms` it is Landy and Szalay's estimate. Without, it is taken against uniform points in a periodic `box`,
    and averaged over any frames; g(r) is 1 + xi. With `points2` it is the cross-correlation of two sets, which
    share `randoms` unless the second has `randoms2`.

    A covariance needs randoms, and either `jackknife`, the number of regions to find, or a whole number for each
    point in `regions` and `random_regions`, and in those of any second sets.

    `rr` is an earlier result, whose RR is used again. It is refused unless it had the same randoms and options.

    A RuntimeWarning explains any NaN.
    """
    if randoms2 is not None and (randoms is None or points2 is None):
        raise ValueError("randoms2 goes with randoms and points2")
    if rr is not None and not (isinstance(rr, Correlation) and rr._stored_rr):
        raise ValueError("rr must be the whole result of an earlier correlation() with randoms")
    points, points2, randoms, randoms2, edges, pi_edges, box = without_units(
        sky,
        points=points,
        points2=points2,
        randoms=randoms,
        randoms2=randoms2,
        edges=edges,
        pi_edges=pi_edges,
        box=box,
    )
    bins = _bins(edges, norm, los, sky, omega_m, precision, mu_bins=mu_bins, pi_edges=pi_edges)
    inputs, arrays = _lend(
        {"points": points, "weights": weights, "regions": regions},
        {"points2": points2, "weights2": weights2, "regions2": regions2},
        {"randoms": randoms, "random_weights": random_weights, "random_regions": random_regions},
        {"randoms2": randoms2, "random_weights2": random_weights2, "random_regions2": random_regions2},
    )
    options = bins | _boxes(box, arrays) | (getattr(rr, "_stored_rr", None) or {})
    goal = "box" if randoms is None else "randoms"
    table, found, warning = _core.analyse_points(options, arrays, goal, _count(jackknife, "jackknife", 2))
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return _as_correlation(inputs, table, found)


def _as_correlation(inputs: Inputs, table: tuple[int, ...], found: dict[str, bytes]) -> Correlation:
    """From the bytes of each array, whose items have 8 each. `table` is the shape of the bins."""
    stored_rr = {name: found.pop(name) for name in list(found) if name.startswith("rr_record")}
    size = math.isqrt(len(found["covariance"]) // 8)
    shapes = {
        "wp": table[:1],
        "multipoles": (3, table[0]),
        "covariance": (size, size),
        "region_estimates": (len(found["region_estimates"]) // 8 // max(size, 1), size),
    }
    arrays = {
        name: inputs.result(
            shapes.get(name, table),
            "int64" if name in ("dd", "dr", "rd", "rr") else "float64",
            functools.partial(_core.copy_to, values),
        )
        for name, values in found.items()
        if values
    }
    result = Correlation._make(arrays.pop(name, None) for name in Correlation._fields)
    vars(result).update(arrays, _stored_rr=stored_rr)
    return result
