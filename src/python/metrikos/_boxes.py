"""Tells one periodic box from a box for each frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrikos import _dlpack
from metrikos._arrays import Numbers, as_list, describe

# The volume of a matrix's rows over that of an upright box. The sides of three frames are nearly parallel rows.
_LEAST_CELL_VOLUME = 0.4


def _is_one_box(shape: tuple[int, ...], axes: int) -> bool:
    return shape in ((), (1,), (axes,), (3,), (6,), (9,), (axes, axes), (3, 3))


def _is_for_each_frame(box: NDArray[Any]) -> bool:
    """Of an array that has the shape both of one box and of a box for each frame."""
    if not (box > 0).all():
        return False  # a side is positive
    if (box == box[0]).all():
        return True  # equal numbers are the same cube either way
    if box.ndim == 2 and (
        np.isinf(box).any() or abs(np.linalg.det(box)) < _LEAST_CELL_VOLUME * np.linalg.norm(box, axis=1).prod()
    ):
        return True
    frames = len(box)
    raise ValueError(
        f"box is {describe(box.shape)} and there are {frames} frames, so it could be one box or one for each frame;"
        f" give it the shape {describe((1, *box.shape))} for one box, or "
        + (f"{frames} x 1 for a cube in each frame" if box.ndim == 1 else "give each frame's box as a matrix")
    )


def boxes_of(box: Numbers, frames: int | None, axes: int) -> list[list[float]]:
    """The numbers of one box, or of one for each frame. `frames` is None unless the points are a trajectory."""
    numbers = as_list(box, "box")
    shape = np.shape(box) if _dlpack.is_for_numpy(box) else _dlpack.borrow(box, "box").shape  # type: ignore[arg-type]
    array = np.reshape(numbers, shape)
    if frames is None and _is_one_box(array.squeeze().shape, axes):
        return [numbers]
    is_one = _is_one_box(array.shape, axes)
    is_list = array.ndim > 0 and len(array) in (1, frames) and _is_one_box(array.shape[1:], axes)
    if is_list and (not is_one or len(array) == 1 or _is_for_each_frame(array)):
        return list(array.reshape(len(array), -1).tolist())
    if is_one:
        return [numbers]
    raise ValueError(
        f"box is {describe(array.shape)}, but a box is one side or three, three lengths and three angles, or a matrix"
        " of edge vectors" + ("" if frames is None else f"; or one of those for each of the {frames} frames")
    )
