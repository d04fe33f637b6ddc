"""NumPy's .npz, with a dataset for each array, and the sparse matrices that SciPy saves in that format."""

import importlib
import math
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np
from numpy.lib import format as npy

from metrikos.importers import BATCH_ELEMENTS, InputError, Request
from metrikos.importers.sparse import MEMBERS, describe_matrix, require_no_selector, write_matrix


def _stored_type(kind: np.dtype[Any]) -> np.dtype[Any]:
    """HDF5 has neither NumPy's Unicode strings nor its dates."""
    if kind.names:
        return np.dtype([(name, _stored_type(kind[name].base), kind[name].shape) for name in kind.names])
    return np.dtype(h5py.string_dtype()) if kind.kind in "UM" else np.dtype("i8") if kind.kind == "m" else kind


def _as_stored(values: Any, kind: np.dtype[Any]) -> Any:
    if not kind.names:
        return (values.astype(str) if values.dtype.kind == "M" else values).astype(kind.base, copy=False)
    records = np.empty(values.shape, kind)
    for name in kind.names:
        records[name] = _as_stored(values[name], kind[name])
    return records


def _block_of(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of a batch of consecutive elements."""
    block, room = [], BATCH_ELEMENTS // 4
    for extent in reversed(shape):
        block.append(max(1, min(extent, room)))
        room //= extent
    return tuple(reversed(block))


def _places(shape: tuple[int, ...], block: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    for index in np.ndindex(*(-(-extent // step) for extent, step in zip(shape, block, strict=True))):
        yield tuple(
            slice(k * step, min((k + 1) * step, extent))
            for k, step, extent in zip(index, block, shape, strict=True)
        )


def _copy(request: Request, archive: Any, name: str, out: Any, is_wanted: bool) -> None:
    with archive.zip.open(f"{name}.npy") as member:
        is_first_version = npy.read_magic(member) == (1, 0)
        shape, by_columns, kind = (
            npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        )(member)
        if kind.hasobject:
            if request.selector and is_wanted:
                raise InputError(f"{request.file}:{name} holds pickled objects, which are not read")
            return request.note(f"'{name}' is left out, since it holds pickled objects") if is_wanted else None
        is_copied = is_wanted and math.prod(shape) * kind.itemsize > 0
        stored = shape[::-1] if by_columns else shape
        block = _block_of(stored) if is_copied else ()
        # A batch of an array in Fortran's order is one chunk, which spares scattered writes.
        chunks = block[::-1] if by_columns and block and block != stored else None
        dataset = out.create_dataset(name, shape, _stored_type(kind), chunks=chunks)
        request.name(dataset, name)
        for place in _places(stored, block) if is_copied else ():
            extents = [part.stop - part.start for part in place]
            values = np.frombuffer(member.read(math.prod(extents) * kind.itemsize), kind).reshape(extents)
            values = _as_stored(values, _stored_type(kind))
            dataset[place[::-1] if by_columns else place] = values.T if by_columns else values


def _convert_sparse(request: Request, archive: Any, out: Any) -> None:
    require_no_selector(request)
    layout, shape = str(archive["format"].astype(str)), archive["shape"]
    if len(shape) != 2:
        matrix = importlib.import_module("scipy.sparse").load_npz(request.file)
        request.name(out.create_dataset("matrix", data=matrix.toarray()))
    elif layout in ("csr", "csc"):
        for member in MEMBERS:
            _copy(request, archive, member, out, request.purpose != "describe")
        describe_matrix(request, out, layout, shape)
    else:
        write_matrix(request, out, importlib.import_module("scipy.sparse").load_npz(request.file))


def convert(request: Request, out: Any) -> None:
    with np.load(request.file, allow_pickle=False) as archive:
        names = [name.removesuffix(".npy") for name in archive.zip.namelist() if name.endswith(".npy")]
        if {"format", "shape", "data"} <= set(names):
            return _convert_sparse(request, archive, out)
        parts = [*request.selector.replace(":", ",").split(","), *request.keys]
        chosen = {part.strip().strip("/") for part in parts}
        if request.purpose == "keep" and request.selector and (unknown := chosen - set(names)):
            raise InputError(f"{request.file} has no array '{min(unknown)}'; it has: {', '.join(names)}")
        for name in names:
            is_chosen = request.selector in ("", "/") or not chosen.isdisjoint((name, name.partition("/")[0]))
            if is_chosen or request.purpose != "keep":
                _copy(request, archive, name, out, is_chosen and request.purpose != "describe")
