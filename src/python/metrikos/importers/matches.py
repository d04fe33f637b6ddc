"""Writes as Parquet the matches that `cli/parquet_output.cpp` has left in a folder."""

from pathlib import Path
from typing import Any

import h5py
import pyarrow as pa
import pyarrow.parquet as pq

ROWS_IN_GROUP = 1 << 18
END_OF_STRING = b"\xff"  # which UTF-8 never holds


def write(folder: str, output: str, score: str) -> None:
    # Each list of strings, and the column of `value` that indexes it.
    lists: dict[str, tuple[Any, int]] = {}
    for name, side in (("a", 0), ("b", 1), ("a_id", 0), ("b_id", 1)):
        if (file := Path(folder, name)).exists():
            texts = [text or None for text in file.read_bytes().split(END_OF_STRING)[:-1]]
            lists[name] = pa.array(texts, pa.large_string()), side
    numbers = [
        ("i", pa.int64()),
        ("j", pa.int64()),
        (score, pa.int64() if score == "distance" else pa.float64()),
    ]
    schema = pa.schema(numbers + [(name, pa.string()) for name in lists])
    with h5py.File(Path(folder, "value.h5")) as source, pq.ParquetWriter(pa.OSFile(output, "w"), schema) as out:
        for first in range(0, len(source["value"]), ROWS_IN_GROUP):
            rows = source["value"][first : first + ROWS_IN_GROUP]
            columns = [pa.array(rows[:, k]).cast(kind) for k, (_, kind) in enumerate(numbers)]
            columns += [texts.take(columns[side]).cast(pa.string()) for texts, side in lists.values()]
            out.write_table(pa.table(columns, schema=schema))
