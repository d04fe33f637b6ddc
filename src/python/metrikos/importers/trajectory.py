"""DCD, XTC, TRR, GRO and PDB, through chemfiles, as H5MD in the file's own unit of length."""

import contextlib
import mmap
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chemfiles
import numpy as np
from numpy.typing import NDArray

from metrikos.importers import InputError, Request

# Each format's unit, and the Angstroms in it. chemfiles gives every length in Angstroms.
UNITS = {
    "DCD": ("Angstrom", 1),
    "XTC": ("nm", 10),
    "TRR": ("nm", 10),
    "GRO": ("nm", 10),
    "PDB": ("Angstrom", 1),
}
# These are text, and name their atoms.
STRUCTURES = ("GRO", "PDB")
COLUMNS = ("name", "type", "resname", "resid")


def _as_in_file(angstroms: NDArray[Any], kind: str) -> NDArray[Any]:
    """Undoes the library's product exactly for a length that was f32 or decimal, so that no pair changes bins."""
    per_unit = UNITS[kind][1]
    lengths = angstroms / per_unit
    stored = lengths.round(9) if kind in STRUCTURES else lengths.astype("f4").astype("f8")
    return np.array(np.where(stored * per_unit == angstroms, stored, lengths))


def _column(frame: Any, column: str) -> NDArray[Any]:
    """One of COLUMNS, as text. An atom in no residue has an empty cell."""
    if column in ("name", "type"):
        cells = [getattr(atom, column) for atom in frame.atoms]
    else:
        cells = [""] * len(frame.atoms)
        for residue in frame.topology.residues:
            cell = residue.name if column == "resname" else str(residue.id)
            for atom in residue.atoms:
                cells[int(atom)] = cell
    return np.array([cell.encode() for cell in cells])


def _wanted_columns(request: Request, kind: str) -> list[str]:
    wanted = [name for name in (request.selector, *request.keys) if name]
    if wanted and kind not in STRUCTURES and not request.selector:
        raise InputError(
            f"{request.file} has only positions, and no column '{wanted[0]}'; take that from a structure, as in --where conf.gro:name=OW"
        )
    for name in wanted:
        if kind not in STRUCTURES:
            raise InputError(f"{request.file} is a trajectory, and has no part '{name}'")
        if name.lower() not in COLUMNS:
            raise InputError(f"{request.file} has no column '{name}'; its columns are {', '.join(COLUMNS)}")
    return list(COLUMNS) if kind in STRUCTURES and request.purpose != "read" else sorted(set(wanted))


def _write_box(particles: Any, cells: list[Any], unit: str, file: str) -> None:
    """`cells` has each frame's edge vectors as rows. They are zero where a frame has no box."""
    edges, box = np.array(cells), particles.create_group("box")
    sides = np.diagonal(edges, axis1=1, axis2=2)
    periodic = sides[0] > 0
    if (changes := np.flatnonzero(((sides > 0) != periodic).any(axis=1))).size:
        raise InputError(f"{file} has a box in only one of the frames 0 and {changes[0]}")
    box.attrs["dimension"] = 3
    box.attrs["boundary"] = np.array([b"periodic" if wraps else b"none" for wraps in periodic])
    if periodic.any():
        is_tilted = np.count_nonzero(edges) > np.count_nonzero(sides)
        box.create_dataset("edges/value", data=edges if is_tilted else sides).attrs["unit"] = np.bytes_(unit)
        box["edges/step"] = particles["position/step"]


def _edges_of(frame: Any, kind: str) -> NDArray[Any]:
    if kind == "PDB" and tuple(frame.cell.lengths) == (
        1,
        1,
        1,
    ):  # the format's way to say that there is no cell
        return np.zeros((3, 3))
    vectors = _as_in_file(np.array(frame.cell.matrix).T, kind)
    vectors[np.abs(vectors) < 1e-15 * np.abs(vectors).max()] = 0  # the cosine of a right angle
    return vectors if frame.cell.shape == chemfiles.CellShape.Triclinic else np.diag(np.diag(vectors))


def _ends_in_a_heading(file: str, kind: str, atoms: int) -> bool:
    """chemfiles passes in silence over a last frame of XTC or TRR that is cut before its length is known."""
    longest_heading, most_uncompressed = 92, 9
    size = Path(file).stat().st_size
    if kind == "XTC" and atoms <= most_uncompressed:
        return size % (56 + 12 * atoms) != 0
    with open(file, "rb") as data:
        start = data.read(8)  # of every frame
        data.seek(max(size - longest_heading, 1))
        tail = data.read()
    return size % 4 != 0 or start in tail or tail.endswith(start[:4])


def _ends_in_a_model(file: str) -> bool:
    """chemfiles passes in silence over the atoms after a PDB file's last END or ENDMDL."""
    with open(file, "rb") as data, mmap.mmap(data.fileno(), 0, access=mmap.ACCESS_READ) as text:
        end = text.rfind(b"\nEND")
        return end >= 0 and any(text.find(record, end) >= 0 for record in (b"\nMODEL", b"\nATOM", b"\nHETATM"))


@contextlib.contextmanager
def _opened(file: str, kind: str) -> Iterator[Any]:
    """chemfiles takes a blank line at the end of a GRO file for the title of another frame."""
    with open(file, "rb") as data:
        data.seek(max(Path(file).stat().st_size - 256, 0))
        tail = data.read()
    is_padded = kind == "GRO" and tail[len(tail.rstrip()) :].partition(b"\n")[2]
    text = Path(file).read_bytes().rstrip() + b"\n" if is_padded else None  # must outlive its reader
    with (
        chemfiles.MemoryTrajectory(text, "r", kind) if text else chemfiles.Trajectory(file, "r", kind) as frames
    ):
        yield frames


def _convert(request: Request, out: Any, kind: str) -> None:
    unit, columns = UNITS[kind][0], _wanted_columns(request, kind)
    particles = out.create_group("particles/all")
    positions = None
    cells: list[Any] = []
    steps: list[int] = []
    with _opened(request.file, kind) as trajectory:
        frames = trajectory.nsteps
        for k in range(min(frames, 1) if request.purpose == "describe" else frames):
            try:
                frame = trajectory.read()
            except chemfiles.ChemfilesError as error:
                raise InputError(f"{request.file}: frame {k} is cut short or damaged: {error}") from None
            if "has_positions" in frame.list_properties() and not frame["has_positions"]:
                continue  # a TRR file may save velocities or forces more often
            atoms = len(frame.atoms)
            if atoms == 0 or (positions is not None and atoms != positions.shape[1]):
                raise InputError(
                    f"{request.file}: frame {k} has {'another number of' if atoms else 'no'} atoms"
                )
            if positions is None:
                if kind == "PDB" and (count := sum("altloc" in atom.list_properties() for atom in frame.atoms)):
                    request.note(f"{count} of its atoms are alternate locations, and each counts as a point")
                for column in columns:  # at the root too, where FILE:COLUMN finds it
                    out[column] = particles.create_dataset(column, data=_column(frame, column.lower()))
                    request.name(out[column], column)
                positions = particles.create_dataset(
                    "position/value",
                    (frames, atoms, 3),
                    "f4" if kind in ("DCD", "XTC") else "f8",
                    chunks=(1, min(atoms, 1 << 16), 3),
                )
            positions[len(steps)] = _as_in_file(frame.positions, kind)
            steps.append(frame.step)
            edges = _edges_of(frame, kind)
            # A PDB file's CRYST1 holds for all the models after it.
            cells.append(cells[-1] if kind == "PDB" and cells and not edges.any() else edges)
    if positions is None:
        raise InputError(f"{request.file} has no frame with positions")
    if request.purpose != "describe" and (
        (kind in ("XTC", "TRR") and _ends_in_a_heading(request.file, kind, atoms))
        or (kind == "PDB" and _ends_in_a_model(request.file))
    ):
        raise InputError(f"{request.file}: frame {frames} is cut short")
    if request.purpose != "describe" and len(steps) < frames:
        request.note(f"{frames - len(steps)} of its {frames} frames have no positions, and are left out")
        positions.resize(len(steps), axis=0)
    positions.attrs["unit"] = np.bytes_(unit)
    request.name(positions)
    particles["position/step"] = np.array(steps, "i8")
    _write_box(particles, cells, unit, request.file)
    if kind not in ("XTC", "TRR") and request.purpose == "read":
        # chemfiles numbers each such file's frames from 0, so those of a pattern would seem to repeat.
        for name in ("position/step", "box/edges/step"):
            particles.pop(name, None)
    out.create_group("h5md").attrs["version"] = [1, 1]
    out.create_group("h5md/author").attrs["name"] = np.bytes_("unknown")
    out.create_group("h5md/creator").attrs["name"] = np.bytes_("Metrikos")


def convert(request: Request, out: Any) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", chemfiles.misc.ChemfilesWarning)
        try:
            _convert(request, out, Path(request.file).suffix[1:].upper())
        except chemfiles.ChemfilesError as error:  # which is no Exception
            raise ValueError(str(error)) from None
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        request.note(message)
