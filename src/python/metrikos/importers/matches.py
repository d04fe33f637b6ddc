"""Writes as Parquet the matches or groups that `cli/parquet_output.cpp` has left in a folder."""

import contextlib
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

ROWS_IN_GROUP = 1 << 18
END_OF_STRING = b"\xff"  # which UTF-8 never holds


def _read_list(file: Path) -> Any:
    """Keys that were not stored as text become integers if that loses nothing, such as the zeros of 007."""
    texts = pa.array([text or None for text in file.read_bytes().split(END_OF_STRING)[:-1]], pa.large_string())
    for kind in (pa.int64(), pa.uint64()) if file.suffix == ".bare" else ():
        with contextlib.suppress(pa.ArrowInvalid):
            if pc.cast(numbers := texts.cast(kind), texts.type).equals(texts):
                return numbers
    return texts


def _in_order_once(sample: Any) -> Any:
    """A dry run lists rows in any order, and some several times, which would compress unlike the real list."""
    sample = sample[np.lexsort((sample[:, 1], sample[:, 0]))]
    return sample[np.diff(sample[:, :2], axis=0, prepend=-1).any(axis=1)]


def write(folder: str, output: str, score: str, is_sample: bool = False) -> None:
    """For a sample, it leaves in the file `share` the share of the rows that it has written."""
    lists = {
        name: _read_list(file) for name in ("a", "b", "a_id", "b_id") for file in Path(folder).glob(f"{name}.*")
    }
    with h5py.File(Path(folder, "value.h5")) as source:
        value = source["value"]
        if is_sample:
            listed = len(value)
            value = _in_order_once(value[()]) if value.ndim == 2 else value
            Path(folder, "share").write_text(str(len(value) / listed if listed else 1))
        names = ("i", "j", score) if value.ndim == 2 else ("i", "group")
        numbers = [(name, pa.float64() if name == "score" else pa.int64()) for name in names]
        kinds = [pa.string() if cells.type == pa.large_string() else cells.type for cells in lists.values()]
        schema = pa.schema([*numbers, *zip(lists, kinds, strict=True)])
        with pq.ParquetWriter(pa.OSFile(output, "w"), schema) as out:
            for first in range(0, len(value), ROWS_IN_GROUP):
                rows = value[first : first + ROWS_IN_GROUP]
                stored = rows.T if value.ndim == 2 else (first + np.arange(len(rows)), rows)
                columns = [pa.array(cells).cast(kind) for cells, (_, kind) in zip(stored, numbers, strict=True)]
                columns += [cells.take(columns[name.startswith("b")]) for name, cells in lists.items()]
                out.write_table(pa.table(columns, schema.names).cast(schema))
