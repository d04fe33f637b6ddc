"""Feather, which is Arrow's file format, and Arrow's streams, through pyarrow."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow import feather, ipc

from metrikos.importers import BATCH_ELEMENTS, Request
from metrikos.importers.arrow import convert_table


def convert(request: Request, out: Any) -> None:
    source = pa.OSFile(request.file)
    signature = source.read(4)

    def opened(fields: list[int]) -> tuple[Any, Iterator[Any]]:
        """The schema and the stored batches, of these fields or else of all."""
        source.seek(0)
        if signature == b"FEA1":  # the first version, which has one batch
            table = feather.read_table(source, columns=fields or None)
            return table.schema, iter(table.to_batches())
        options = ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        if signature == b"ARRO":
            file = ipc.open_file(source, options=options)
            return file.schema, map(file.get_batch, range(file.num_record_batches))
        stream = ipc.open_stream(source, options=options)
        return stream.schema, iter(stream)

    def batches(fields: list[int]) -> Iterator[list[Any]]:
        for batch in opened(fields)[1]:
            step = 1 + BATCH_ELEMENTS * batch.num_rows // max(batch.nbytes, 1)
            for first in range(0, batch.num_rows, step):
                yield batch.slice(first, step).columns

    schema = opened([])[0]
    rows = sum(batch.num_rows for batch in opened([0])[1]) if len(schema) else 0
    convert_table(request, out, schema, rows, batches)
