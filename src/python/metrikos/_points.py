"""Pair-distance histograms."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrikos import _core
from metrikos._arrays import as_reals


def pair_counts(
    points: ArrayLike,
    edges: ArrayLike,
    points2: ArrayLike | None = None,
    box: ArrayLike | None = None,
    *,
    norm: Literal["l2", "l1", "max"] = "l2",
) -> NDArray[np.int64]:
    """The pairs with edges[k] <= r < edges[k + 1]: unordered distinct ones, or every pair from the two sets.

    The points are N x 3. `box` is one periodic side or three.
    """
    sets = as_reals(points) if points2 is None else as_reals(points, points2)
    for name, array in zip(("points", "points2"), sets, strict=False):
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(
                f"{name} is {' x '.join(map(str, array.shape)) or 'scalar'}, but points must be N x 3"
            )
    limits = np.ravel(as_reals(edges)[0]).tolist()
    sides = None if box is None else np.ravel(as_reals(box)[0]).tolist()
    second = None if points2 is None else sets[1]
    return np.array(_core.pair_counts(sets[0], second, limits, sides, norm), np.int64)
