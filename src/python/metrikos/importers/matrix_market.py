"""Matrix Market, through SciPy, which holds the matrix whole."""

import gzip
from typing import Any

import scipy.io

from metrikos.importers import InputError, Request
from metrikos.importers.sparse import require_no_selector, write_matrix


def convert(request: Request, out: Any) -> None:
    require_no_selector(request)
    with open(request.file, "rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    with (gzip.open if is_gzipped else open)(request.file, "rb") as text:
        matrix = scipy.io.mmread(text)
    if matrix.dtype.kind == "c":
        raise InputError(f"{request.file} holds complex numbers")
    if hasattr(matrix, "tocsr"):
        write_matrix(request, out, matrix)
    else:
        request.name(out.create_dataset("matrix", data=matrix))
