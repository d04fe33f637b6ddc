"""Parquet, through pyarrow."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from metrikos.importers import BATCH_ELEMENTS, Request
from metrikos.importers.arrow import convert_table

# Strings become Python's objects, which are much larger than their elements.
MOST_ROWS = 1 << 17


def convert(request: Request, out: Any) -> None:
    # A bare name could be taken for a URL. Without a buffer, a row group is read whole.
    file = pq.ParquetFile(pa.OSFile(request.file), buffer_size=1 << 16, pre_buffer=False)
    names = file.schema_arrow.names

    def batches(fields: list[int]) -> Iterator[list[Any]]:
        chosen = [names[number] for number in fields] if len(set(names)) == len(names) else None
        tops = set(chosen or names)
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            elements = sum(
                column.num_values
                for column in map(group.column, range(group.num_columns))
                if tops & {column.path_in_schema, column.path_in_schema.partition(".")[0]}
            )
            size = min(MOST_ROWS, 1 + BATCH_ELEMENTS * group.num_rows // max(elements, 1))
            for batch in file.iter_batches(size, [number], chosen, use_threads=False):
                yield [batch.column(key) for key in chosen or fields]

    convert_table(request, out, file.schema_arrow, file.metadata.num_rows, batches)
