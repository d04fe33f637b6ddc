"""Stores a sparse matrix as AnnData does, at the root of the file."""

from collections.abc import Sequence
from typing import Any

from metrikos.importers import InputError, Request

MEMBERS = ("data", "indices", "indptr")


def require_no_selector(request: Request) -> None:
    if request.selector:
        raise InputError(f"{request.file} holds one matrix, and has no part '{request.selector}'")


def describe_matrix(request: Request, out: Any, layout: str, shape: Sequence[int]) -> None:
    """Completes a file that has the members of a CSR or CSC matrix."""
    out.attrs["encoding-type"] = f"{layout}_matrix"
    out.attrs["shape"] = shape
    for member in MEMBERS:
        request.name(out[member])


def write_matrix(request: Request, out: Any, matrix: Any) -> None:
    """One of SciPy's. Entries in one place are added up, as floats if they are integers, which might overflow."""
    matrix = (matrix if matrix.dtype.kind == "f" else matrix.astype(float)).tocsr()
    for member in MEMBERS:
        out[member] = getattr(matrix, member)
    describe_matrix(request, out, "csr", matrix.shape)
