"""Turns the keys of blocks, of one column or several, into strings that are equal where the keys are."""

import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from metrikos import _core
from metrikos._lists import _is_missing, _items

Keys = Iterable[Any]
KeyList = list[str | None]

# Control characters, which folding leaves alone. In a key's own text, the escape is doubled.
_ESCAPE = "\x1b"
_SEPARATOR, _NUMBERED = _ESCAPE + "\x1f", _ESCAPE + "\x1e"


def _is_column(item: object) -> bool:
    return hasattr(item, "__len__") and not isinstance(item, str | bytes | tuple)


def _columns(keys: Any) -> tuple[list[Any] | None, list[Any]]:
    """The columns' names, if they have any, and the columns. A list of keys has none."""
    if isinstance(keys, Mapping):
        return list(keys), list(keys.values())
    if hasattr(keys, "column_names"):  # Arrow
        return keys.column_names, keys.columns
    if hasattr(keys, "columns"):  # pandas and polars
        return list(keys.columns), [keys[name] for name in keys.columns]
    if getattr(keys, "ndim", 1) == 2:
        return None, list(keys.T)
    return None, list(keys) if isinstance(keys, tuple) and all(map(_is_column, keys)) else []


def _rows(given: dict[str, Keys | None]) -> list[list[Any] | None]:
    """A key for each row. That of several columns is a tuple."""
    lists: list[list[Any] | None] = []
    order: list[Any] = []
    for name, keys in given.items():
        names, columns = _columns(keys)
        if names and len(names) == len(order) and set(names) == set(order):
            columns = [columns[names.index(column)] for column in order]
        order = names or []
        items = [_items(column, f"a column of {name}") for column in columns]
        if len(set(map(len, items))) > 1:
            raise ValueError(f"{name} has columns of different lengths")
        if items:
            lists.append(items[0] if len(items) == 1 else list(zip(*items, strict=True)))
        else:
            lists.append(None if keys is None else _items(keys, name))
    return lists


def _as_text(key: Hashable, numbers: dict[Hashable, int]) -> str | None:
    """Text stays text, so that it can be folded. Anything else is numbered."""
    if isinstance(key, tuple):
        parts = [_as_text(part, numbers) for part in key]
        return None if None in parts else "".join(f"{part}{_SEPARATOR}" for part in parts)
    if isinstance(key, str | bytes):
        return (key if isinstance(key, str) else key.decode()).replace(_ESCAPE, 2 * _ESCAPE) or None
    return None if _is_missing(key) else f"{_NUMBERED}{numbers.setdefault(key, len(numbers))}"


def _kind(key: Hashable) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_kind, key))})"
    return "string" if isinstance(key, str | bytes) else "number"


def as_keys(**given: Keys | None) -> list[KeyList | None]:
    """A missing or empty key becomes None, as does one with such a column."""
    lists = _rows(given)
    if all(keys is None or _core.holds_only_strings(keys) for keys in lists):
        return lists
    try:
        distinct = [set(keys or ()) for keys in lists]
    except TypeError:
        raise ValueError("a block's key must be a string, a number or a tuple of those") from None
    numbers: dict[Hashable, int] = {}
    texts = {key: _as_text(key, numbers) for keys in distinct for key in keys}
    first, second = ({_kind(key) for key in keys if texts[key]} for keys in distinct)
    if first and second and not first & second:
        raise ValueError(
            f"one list's keys are of the kind {min(first)} and the other's {min(second)}, so no two could be equal"
        )
    return [None if keys is None else [texts[key] for key in keys] for keys in lists]


def warn_unless_shared(keys: KeyList | None, keys2: KeyList | None, fold: bool) -> None:
    """A single query whose block is empty is no sign of a mistake."""
    if keys is None or keys2 is None or len(keys) < 2:
        return
    first, second = (
        {unicodedata.normalize("NFC", key.casefold()) if fold else key for key in set(own) if key}
        for own in (keys, keys2)
    )
    if first.isdisjoint(second):
        warnings.warn("block and block2 share no key, so nothing can match", stacklevel=3)
