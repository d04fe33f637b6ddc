"""Brings the quantities of a pair count into one unit. They may be Astropy's, unyt's or Pint's."""

from typing import Any

import numpy as np

_LOOKED_AT = (
    9  # items of a list, which is all of a point or a box; a long list of plain numbers then costs nothing
)


def _unit_of(data: Any) -> Any:
    """That of a quantity, or of the first one in nested lists. None for plain numbers."""
    if isinstance(data, list | tuple):
        return next((unit for part in data[:_LOOKED_AT] if (unit := _unit_of(part)) is not None), None)
    return getattr(data, "unit", getattr(data, "units", None)) if hasattr(type(data), "to") else None


def _in_unit(data: Any, unit: Any, name: str) -> Any:
    """Plain numbers are taken to be in it already."""
    if (own := _unit_of(data)) is None:
        return data
    if isinstance(data, list | tuple):
        return [_in_unit(part, unit, name) for part in data]
    if own != unit:
        try:
            data = (data.astype(np.float64) if hasattr(data, "dtype") else data).to(unit)
        except Exception:  # each library has its own class
            raise ValueError(f"{name} is in {own}, which does not convert to {unit}") from None
    return data.magnitude if hasattr(data, "magnitude") else data.value


def _columns_of(points: Any) -> int:
    """With no conversion of a list of quantities, which NumPy refuses."""
    if not isinstance(points, list | tuple):
        return int(np.shape(points)[-1]) if np.ndim(points) > 0 else 0
    return (_columns_of(points[0]) if points else 0) or len(points)


def without_units(sky: bool, **given: Any) -> list[Any]:
    """The sets of points and the lengths, in order, as plain numbers: in the unit of `points`, or in degrees."""
    with_units = [name for name, data in given.items() if _unit_of(data) is not None]
    if not with_units:
        return list(given.values())
    unit = _unit_of(given["points"])
    has_distance = sky and _columns_of(given["points"]) == 3
    if sky and not has_distance:
        unit = "deg"
    elif has_distance or unit is None:
        name = with_units[0]
        raise ValueError(
            f"{name} is in {_unit_of(given[name])}, but "
            + (
                "RA, Dec and a distance have no one unit; give plain degrees, and the edges in the distance's unit"
                if sky
                else "points has no unit to convert that to; give points one, or use plain numbers"
            )
        )
    return [_in_unit(data, unit, name) for name, data in given.items()]
