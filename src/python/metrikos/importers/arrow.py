"""What Parquet and Feather share: Arrow's types as text and numbers, a batch of rows at a time."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from metrikos.importers import Request
from metrikos.importers.table import Cells, TableWriter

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


def _decoded(array: Any) -> Any:
    if not types.is_dictionary(array.type):
        return array
    has_views = "view" in str(array.type.value_type)  # which Arrow cannot take elements from
    return (array.dictionary.cast(pa.large_string()) if has_views else array.dictionary).take(array.indices)


def _cells(array: Any) -> Cells:
    array = _decoded(array)
    kind = array.type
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
    elif types.is_timestamp(kind):  # as in a CSV file or a sheet, whatever its resolution
        array = pc.replace_substring_regex(
            array.cast(pa.large_string()), r"( 00:00:00)?(\.0+)?$|(\.\d*[1-9])0*$", r"\3", max_replacements=1
        )
        return _cells(array)
    elif not types.is_integer(kind) and not types.is_floating(kind):
        return Cells(array.cast(pa.large_string()).fill_null("").to_numpy(zero_copy_only=False))
    nulls = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    filled = array.fill_null(0) if types.is_integer(array.type) else array
    return Cells(filled.to_numpy(zero_copy_only=False), nulls)


def _write(table: TableWriter, k: int, first: int, array: Any) -> None:
    try:
        table.write(k, first, _cells(array))
    except (UnreadableError, pa.ArrowNotImplementedError) as error:
        table.write(k, first, Cells(np.empty((0, 0))))
        table.mark(k, "unreadable", str(error) if isinstance(error, UnreadableError) else f"holds {array.type}")


def _holds_strings(kind: Any) -> bool:
    return str(kind.value_type if types.is_dictionary(kind) else kind) in (
        "string",
        "large_string",
        "string_view",
    )


def _totals(table: TableWriter, first: int, labels: Any) -> Iterator[tuple[int, str]]:
    labels = _decoded(labels).cast(pa.large_string())
    rows = pc.indices_nonzero(pc.match_substring_regex(labels, table.total_pattern, ignore_case=True))
    return zip((first + row for row in rows.to_pylist()), labels.take(rows).to_pylist(), strict=True)


def convert_table(request: Request, out: Any, schema: Any, rows: int, batches: Batches) -> None:
    columns = [
        (number, *leaf)
        for number, field in enumerate(schema)
        for leaf in _leaves(field.name, pa.nulls(0, field.type))
    ]
    owners, headings, empty = zip(*columns, strict=True) if columns else ((), (), ())
    texts = [k for k, none in enumerate(empty) if _holds_strings(none.type)]
    table = TableWriter(request, out, headings, rows, request.selector, texts)
    out.attrs["metrikos_has_nulls"] = "yes"
    fields = {owners[k] for k in table.wanted | table.naming}
    members = [k for k, owner in enumerate(owners) if owner in fields]

    first = 0
    totals: list[tuple[int, str]] = []
    for arrays in batches(sorted(fields)) if fields and rows else ():
        leaves = [leaf for array in arrays for _, leaf in _leaves("", array)]
        for k, leaf in zip(members, leaves, strict=True):
            if k in table.wanted and len(leaf):
                _write(table, k, first, leaf)
            if k in table.naming:
                totals += _totals(table, first, leaf)
        first += len(arrays[0])
    table.keep_totals(totals)
    if fields and first != rows:
        raise ValueError(f"it has {first} rows, but says that it has {rows}")

    index = (schema.pandas_metadata or {}).get("index_columns", [])
    for k, none in enumerate(empty):
        _write(table, k, 0, none)
        if headings[k] in index or (k == 0 and k in texts):
            table.mark(k, "labels")
