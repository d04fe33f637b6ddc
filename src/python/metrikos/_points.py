"""Pair-distance histograms."""

import functools
from typing import Any, Literal

from metrikos import _core
from metrikos._arrays import Inputs, Numbers, as_list, describe


def pair_counts(
    points: Numbers,
    edges: Numbers,
    points2: Numbers | None = None,
    box: Numbers | None = None,
    *,
    norm: Literal["l2", "l1", "max"] = "l2",
) -> Any:
    """The pairs with edges[k] <= r < edges[k + 1]: unordered distinct ones, or every pair from the two sets.

    The points are N x 3. `box` is one periodic side or three. The counts are int64, and on the GPU if points are.
    """
    sets = {"points": points} if points2 is None else {"points": points, "points2": points2}
    inputs = Inputs(sets)
    for name, array in zip(sets, inputs.arrays, strict=True):
        if len(array.shape) != 2 or array.shape[1] != 3:
            raise ValueError(f"{name} is {describe(array.shape)}, but points must be N x 3")
    limits = as_list(edges, "edges")
    sides = None if box is None else as_list(box, "box")
    second = None if points2 is None else inputs.arrays[1]
    fill = functools.partial(_core.pair_counts, inputs.arrays[0], second, limits, sides, norm)
    return inputs.result((max(len(limits) - 1, 0),), "int64", fill)
