"""What Parquet and Feather share: Arrow's types as text and numbers, a batch of rows at a time."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from metrikos.importers import Request
from metrikos.importers.table import Cells, TableWriter

# A table of at most this many cells is searched for totals. Larger ones are records, not cross-tabulations.
SMALL_TABLE = 1 << 16

# Given the numbers of some fields, it yields their arrays for each batch of rows.
Batches = Callable[[list[int]], Iterator[list[Any]]]


class UnreadableError(Exception):
    """The message says what the column holds."""


def _leaves(name: str, array: Any) -> Iterator[tuple[str, Any]]:
    """The members of a struct are columns of their own, such as `position.x`."""
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    if not types.is_struct(array.type):
        yield name, array
        return
    for field, member in zip(array.type, array.flatten(), strict=True):
        yield from _leaves(f"{name}.{field.name}", member)


def _as_text(data: bytes | None) -> str:
    """Bytes that are not UTF-8, such as a hash, become hexadecimal digits."""
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in (data or b""):
            return (data or b"").decode()
    return (data or b"").hex()


def _matrix(lists: Any) -> Cells:
    lengths = pc.list_value_length(lists).unique()
    if len(lengths) > 1 or lists.null_count:
        raise UnreadableError("holds lists of different lengths, or a null in place of one")
    values, nulls = flat = _cells(lists.flatten())
    if flat.is_text:
        raise UnreadableError("holds lists of strings")
    width = lengths[0].as_py() if len(lengths) else getattr(lists.type, "list_size", 0)
    shape = (len(lists), width, *values.shape[1:])
    return Cells(values.reshape(shape), None if nulls is None else nulls.reshape(shape))


def _cells(array: Any) -> Cells:
    kind = array.type
    if types.is_dictionary(kind):
        has_views = "view" in str(kind.value_type)  # which Arrow cannot take elements from
        return _cells(
            (array.dictionary.cast(pa.large_string()) if has_views else array.dictionary).take(array.indices)
        )
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return _matrix(array)
    if types.is_nested(kind):
        raise UnreadableError(f"holds {kind}, which is neither numbers nor strings")
    if "binary" in str(kind):
        return Cells(np.array([_as_text(data) for data in array.to_pylist()], object))
    if types.is_decimal(kind):
        array = array.cast(pa.int64() if kind.scale == 0 and kind.precision <= 18 else pa.float64())
    elif types.is_duration(kind):
        array = array.cast(pa.int64())
    elif types.is_null(kind):
        array = array.cast(pa.float64())
    elif types.is_boolean(kind):
        array = array.cast(pa.int8())
    elif not types.is_integer(kind) and not types.is_floating(kind):
        return Cells(array.cast(pa.large_string()).fill_null("").to_numpy(zero_copy_only=False))
    nulls = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    filled = array.fill_null(0) if types.is_integer(array.type) else array
    return Cells(filled.to_numpy(zero_copy_only=False), nulls)


def _joined(parts: Sequence[Cells]) -> Cells:
    nulls = [np.zeros(len(values), bool) if nulls is None else nulls for values, nulls in parts]
    return Cells(np.concatenate([values for values, _ in parts]), np.concatenate(nulls))


def _write(table: TableWriter, k: int, first: int, array: Any) -> Cells:
    try:
        cells = _cells(array)
    except (UnreadableError, pa.ArrowNotImplementedError) as error:
        table.write(k, first, cells := Cells(np.empty((0, 0))))
        table.mark(k, "unreadable", str(error) if isinstance(error, UnreadableError) else f"holds {array.type}")
        return cells
    # The file has nulls of its own, so its strings are all text unless the user says otherwise.
    if cells.is_text and table.request.missing_is_given:
        cells.values[np.isin(cells.values, table.request.missing)] = ""
    table.write(k, first, cells)
    return cells


def convert_table(request: Request, out: Any, schema: Any, rows: int, batches: Batches) -> None:
    columns = [
        (number, *leaf)
        for number, field in enumerate(schema)
        for leaf in _leaves(field.name, pa.nulls(0, field.type))
    ]
    owners, headings, empty = zip(*columns, strict=True) if columns else ((), (), ())
    table = TableWriter(request, out, headings, rows, request.selector)
    is_small = rows * len(columns) <= SMALL_TABLE and not any(types.is_nested(none.type) for none in empty)
    read = set(range(len(columns))) if is_small else table.wanted
    fields = {owners[k] for k in read}
    members = [k for k, owner in enumerate(owners) if owner in fields]

    first, parts = 0, []
    for arrays in batches(sorted(fields)) if fields and rows else ():
        if len(arrays[0]) == 0:
            continue
        leaves = [leaf for array in arrays for _, leaf in _leaves("", array)]
        written = [_write(table, k, first, leaf) for k, leaf in zip(members, leaves, strict=True) if k in read]
        if is_small:
            parts.append(written)
        first += len(arrays[0])
    if fields and first != rows:
        raise ValueError(f"it has {first} rows, but says that it has {rows}")
    kinds = [_write(table, k, 0, none) for k, none in enumerate(empty)]

    index = (schema.pandas_metadata or {}).get("index_columns", [])
    labels = {k for k, heading in enumerate(headings) if heading in index or (k == 0 and kinds[0].is_text)}
    for k in labels:
        table.mark(k, "labels")
    if parts:
        whole = [_joined(column) for column in zip(*parts, strict=True)]
        table.mark_totals(whole, labels, range(1, rows + 1))
