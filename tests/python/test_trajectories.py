"""Pair counts summed over the frames of LAMMPS dumps, XYZ files and H5MD, each in its own box."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import close_pairs, compute, error, value, value_and_notes

pytestmark = pytest.mark.sanitize
SIDES = np.array([[8, 9, 10], [8.5, 9, 10], [9, 9, 9.5]])
FRACTIONS = np.random.default_rng(3).random((3, 30, 3))
FRAMES = FRACTIONS * SIDES[:, None]
EDGES, BINS = np.array([0, 1, 2, 4]), "--edges=0,1,2,4"
PERIODIC = np.sum(
    [close_pairs(frame, EDGES, box) for frame, box in zip(FRAMES, SIDES, strict=True)], 0
).tolist()
OPEN = np.sum([close_pairs(frame, EDGES) for frame in FRAMES], 0).tolist()


def rows(points, start):
    return "".join(f"{start} {x} {y} {z}\n" for x, y, z in points)


def dump(k, columns="x y z", bounds="pp pp pp", tilt=""):
    box = "".join(f"-2 {side - 2} {tilt}\n" for side in SIDES[k])
    heading = f"ITEM: TIMESTEP\n{k}00\nITEM: NUMBER OF ATOMS\n30\nITEM: BOX BOUNDS {bounds}\n{box}"
    return f"{heading}ITEM: ATOMS id type {columns}\n" + rows(
        FRACTIONS[k] if "s" in columns else FRAMES[k] - 2, "1 1"
    )


def extended_xyz(k):
    lattice = " ".join(map(str, np.diag(SIDES[k]).flat))
    return f'30\nLattice="{lattice}" Properties=species:S:1:pos:R:3 pbc="T T T"\n' + rows(FRAMES[k], "Ar")


def write_all():
    Path("a.dump").write_text("".join(map(dump, range(3))))
    Path("scaled.dump.gz").write_bytes(gzip.compress("".join(dump(k, "xs ys zs") for k in range(3)).encode()))
    Path("a.xyz").write_text("".join(map(extended_xyz, range(3))))
    for k in range(3):
        Path(f"step{k}.dump").write_text(dump(k, "xu yu zu"))
    with h5py.File("a.h5md", "w") as file:
        file.create_group("h5md")
        file["particles/all/position/value"], file["particles/all/box/edges/value"] = FRAMES, SIDES
        file["particles/all/box"].attrs["boundary"] = [np.bytes_("periodic")] * 3


@pytest.mark.parametrize(
    "name, ranks",
    [(name, 1) for name in ("a.dump", "scaled.dump.gz", "step*.dump", "a.xyz", "a.h5md")]
    + [("scaled.dump.gz", 2), ("a.xyz", 4)],
)
def test_frames_are_summed_each_in_its_box(name, ranks):
    write_all()
    got = compute("pair-counts", name, BINS, "--box=auto", ranks=ranks)
    even = 4 / 3 * np.pi * np.diff(EDGES**3) * np.sum(30 * 29 / 2 / SIDES.prod(1))
    assert (got["value"], got["frames"]) == (PERIODIC, 3) and got["xi"] == pytest.approx(PERIODIC / even - 1)


def test_a_box_is_used_only_on_request():
    write_all()
    got, notes = value_and_notes("pair-counts", "a.dump", BINS)
    assert got == OPEN and "--box auto" in notes and "summed over 3 frames" in notes


@pytest.mark.parametrize("comment", ["", "12", "Atoms. Timestep: 0"])
def test_plain_xyz(comment):
    Path("a.xyz").write_text("".join(f"30\n{comment}\n" + rows(frame, "C") for frame in FRAMES))
    assert value("pair-counts", "a.xyz", BINS) == OPEN


@pytest.mark.parametrize(
    "text, words",
    [
        (dump(0) + "".join(dump(1).splitlines(True)[:-2]), "line 43: the count is 30, but 28 rows follow"),
        (dump(0) + "ITEM: TIMESTEP\n", "ends inside its heading"),
        (dump(0, bounds="xy xz yz pp pp pp", tilt="0.5"), "triclinic"),
    ],
    ids=["rows", "heading", "tilted"],
)
def test_a_frame_that_is_cut_short_or_has_another_kind_of_box(text, words):
    Path("a.dump").write_text(text)
    assert words in error("compute", "pair-counts", "a.dump", BINS, "--box=auto")


def test_a_slab_is_open_along_z():
    Path("a.dump").write_text(dump(0, bounds="pp pp fs"))
    wanted = close_pairs(FRAMES[0], EDGES, np.array([8, 9, 1e9]))
    assert value("pair-counts", "a.dump", BINS, "--box=auto") == wanted


def test_weights_need_atoms_in_order():
    np.savetxt("w.txt", np.full(30, -2))
    words = "pair-counts", "a.dump", BINS, "--weights=w.txt"
    Path("a.dump").write_text(dump(0) + dump(1) + dump(2))
    assert compute(*words, ranks=2)["weighted"] == [4 * count for count in OPEN]
    Path("a.dump").write_text(dump(0) + dump(1).replace("\n1 1 ", "\n7 1 ", 1))
    assert "frame 1 of a.dump is not in order of id" in error("compute", *words)
