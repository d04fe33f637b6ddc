"""Pair counts summed over the frames of LAMMPS dumps, XYZ files and H5MD, each in its own box."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
from plain_pairs import image_steps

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


def mean_xi(frames, sides):
    shells = 4 / 3 * np.pi * np.diff(EDGES**3)
    each = [
        close_pairs(x, EDGES, box) / (len(x) * (len(x) - 1) / 2 * shells / np.prod(box))
        for x, box in zip(frames, sides, strict=True)
    ]
    return np.mean(each, axis=0) - 1


def snapshot(step, points, box=("0 8", "0 9", "0 10"), bounds="pp pp pp", columns="id x y z", first_id=1):
    heading = f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(points)}\nITEM: BOX BOUNDS {bounds}\n"
    atoms = [[first_id + k, *point] if "id" in columns else point for k, point in enumerate(points.tolist())]
    lines = [*box, f"ITEM: ATOMS {columns}", *(" ".join(map(str, atom)) for atom in atoms)]
    return heading + "\n".join(lines) + "\n"


def in_first_box(*frames):
    return np.sum([close_pairs(frame, EDGES, SIDES[0]) for frame in frames], 0).tolist()


def write_h5md(positions, edges, boundary=("periodic",) * 3, name="a.h5md"):
    file = h5py.File(name, "w")
    file.create_group("h5md")
    group = file.create_group("particles/all")
    group["position/value"] = positions
    group.create_group("box").attrs["boundary"] = np.array(boundary, "S")
    for path, values in edges.items():
        group["box/" + path] = values
    return file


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
    got = compute("pair-counts", name, BINS, ranks=ranks)
    assert (got["value"], got["frames"]) == (PERIODIC, 3)
    assert got["xi"] == pytest.approx(mean_xi(FRAMES, SIDES), abs=1e-12)


def test_a_stated_box_is_left_only_on_request():
    write_all()
    got, notes = value_and_notes("pair-counts", "a.dump", BINS, "--box=none")
    assert got == OPEN and "summed over 3 frames" in notes
    assert "--box none" in error("compute", "pair-counts", "a.dump", "--edges=0,5")
    assert "frame 1 of a.dump states the box 8.5,9,10" in error(
        "compute", "pair-counts", "a.dump", BINS, "--box=8,9,10"
    )
    assert "step1.dump states 8.5,9,10" in error("compute", "pair-counts", "step0.dump", "step1.dump", BINS)


def test_xi_is_the_mean_over_frames_with_the_same_bits_on_any_ranks(rng):
    frames = [rng.random((count, 3)) * SIDES[0] for count in (40, 40, 9, 25, 40)]
    Path("a.dump").write_text(
        "".join(snapshot(k, x) for k, x in enumerate([*frames, frames[0][:0], frames[0][:1]]))
    )
    alone = compute("pair-counts", "a.dump", BINS)["xi"]
    assert alone == pytest.approx(mean_xi(frames, [SIDES[0]] * 5), abs=1e-12)
    assert compute("pair-counts", "a.dump", BINS, ranks=3)["xi"] == alone


@pytest.mark.parametrize("comment", ["", "12", "Atoms. Timestep: 0"])
def test_plain_xyz(comment):
    frames = [[], *FRAMES, []]
    Path("a.xyz").write_text("".join(f"{len(x)}\n{comment}\n" + rows(x, "C") for x in frames))
    assert value("pair-counts", "a.xyz", BINS) == OPEN


@pytest.mark.parametrize(
    "text, words",
    [
        (
            dump(0) + "".join(dump(1).splitlines(True)[:-2]),
            "line 43: frame 1 is cut short: the count is 30, but 28",
        ),
        (dump(0) + "ITEM: TIMESTEP\n", "ends inside its heading"),
        (dump(0) + dump(1)[:-30], "frame 1 is cut short inside its last row"),
        (dump(0) + dump(1)[:-12], "frame 1 seems cut short inside its last number"),
        (dump(0)[:-100] + dump(1), "frame 0 is damaged"),
        (dump(0, bounds="ff ff ss"), "not periodic"),
    ],
    ids=["rows", "heading", "row", "number", "restart", "open"],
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
    words = "pair-counts", "a.dump", BINS, "--weights=w.txt", "--box=none"
    Path("a.dump").write_text(dump(0) + dump(1) + dump(2))
    assert compute(*words, ranks=2)["weighted"] == [4 * count for count in OPEN]
    Path("a.dump").write_text(dump(0) + dump(1).replace("\n1 1 ", "\n7 1 ", 1))
    assert "frame 1 of a.dump is not in order of id" in error("compute", *words)


@pytest.mark.parametrize(
    "comment, sides",
    [
        ('Lattice="8 0 0 5e-16 9 0 6e-16 6e-16 10" pbc="T,T,F"', (8, 9, 1e9)),
        ("pbc = [False, True, True] Lattice = [[8, 0, 0], [0, 9, 0], [0, 0, 10]]", (1e9, 9, 10)),
        ('note="no \\" pbc=F here" "Lattice"={8 9 10}', (8, 9, 10)),
        ('Lattice="8 0 0 0 9 0 0 0 0"', (8, 9, 1e9)),
        ("lattice='8 0 0 0 9 0 0 0 10' pbc=F", (1e9, 1e9, 1e9)),
    ],
)
def test_the_forms_of_lattice_and_pbc(comment, sides):
    Path("a.xyz").write_text(f"30\n{comment}\n" + rows(FRAMES[0], "C"))
    assert value("pair-counts", "a.xyz", BINS) == close_pairs(FRAMES[0], EDGES, np.array(sides))


@pytest.mark.parametrize("comment, words", [('pbc="T T T"', "no Lattice"), ('pbc="T T"', "one flag or three")])
def test_periodicity_that_cannot_be_applied(comment, words):
    Path("a.xyz").write_text(f"30\n{comment}\n" + rows(FRAMES[0], "C"))
    assert words in error("compute", "pair-counts", "a.xyz", BINS)


def test_the_box_follows_the_chosen_columns():
    Path("a.dump").write_text(snapshot(0, FRAMES[0]))
    assert value("pair-counts", "a.dump:z,x,y", BINS) == in_first_box(FRAMES[0])
    assert value("pair-counts", "a.dump:x,z", BINS) == close_pairs(FRAMES[0][:, ::2], EDGES, SIDES[0, ::2])
    Path("a.dump").write_text(snapshot(0, FRAMES[0], columns="id vx vy vz"))
    assert value("pair-counts", "a.dump:vx,vy,vz", BINS) == close_pairs(FRAMES[0], EDGES)


@pytest.mark.parametrize(
    "bounds, box",
    [
        ("xy xz yz pp pp pp", ("-4 11 3", "1 11 -2", "-5 6 1")),
        ("abc origin pp pp pp", ("10 0 0 -2", "3 9 0 1", "-2 1 11 -5")),
    ],
)
def test_fractions_of_a_tilted_box_start_at_its_origin(bounds, box):
    cell = np.array([[10, 0, 0], [3, 9, 0], [-2, 1, 11]])
    positions = FRACTIONS[0] @ cell + (-2, 1, -5)
    Path("a.dump").write_text(snapshot(0, FRACTIONS[0], box, bounds, "id xs ys zs"))
    np.save("b.npy", FRAMES[1])
    wanted = np.histogram(np.linalg.norm(image_steps(positions, FRAMES[1], cell), axis=-1), EDGES)[0]
    assert value("pair-counts", "b.npy", "a.dump", BINS) == wanted.tolist()


def test_a_run_in_two_dimensions_is_counted_in_its_plane():
    Path("a.dump").write_text(snapshot(0, FRAMES[0] * (1, 1, 0), ("0 8", "0 9", "-0.5 0.5")))
    rings = 30 * 29 / 2 * np.pi * np.diff(EDGES**2) / 72
    wanted = close_pairs(FRAMES[0][:, :2], EDGES, SIDES[0, :2]) / rings - 1
    assert compute("pair-counts", "a.dump", BINS)["xi"] == pytest.approx(wanted)
    assert "half the box's side of 1" in error("compute", "pair-counts", "a.dump:x,y,z", BINS)


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_files_of_processors_are_pieces_and_a_restart_adds_no_frame(ranks):
    for piece in range(3):
        text = ""
        for step, frame, cuts in [(0, 0, (0, 12, 30, 30)), (50, 1, (0, 9, 20, 30)), (50, 1, (0, 0, 7, 30))]:
            text += snapshot(step, FRAMES[frame, cuts[piece] : cuts[piece + 1]], first_id=cuts[piece] + 1)
        Path(f"dump.{piece}").write_text(text)
    got = compute("pair-counts", "dump.*", BINS, ranks=ranks)
    assert (got["value"], got["frames"]) == (in_first_box(*FRAMES[:2]), 2)


def test_pieces_that_are_missing_or_have_no_ids():
    Path("dump.0").write_text(snapshot(0, FRAMES[0, :9]) + snapshot(50, FRAMES[1, :9]))
    Path("dump.1").write_text(snapshot(0, FRAMES[0, 9:], first_id=10))
    assert "timestep 50 is in 1" in error("compute", "pair-counts", "dump.*", BINS)
    for piece in range(2):
        Path(f"dump.{piece}").write_text(snapshot(0, FRAMES[piece], columns="x y z"))
    assert "without ids" in error("compute", "pair-counts", "dump.*", BINS)


@pytest.mark.parametrize(
    "files, counted",
    [
        ([[(0, 0), (5, 1), (9, 2), (5, 1), (9, 2)]], (0, 1, 2)),
        ([[(0, 0), (5, 1)], [(5, 2), (9, 0)]], (0, 1, 0)),
        ([[(0, 0), (0, 1), (0, 2)]], (0, 1, 2)),
        ([[(0, 0), (5, 1)], [(0, 2), (5, 0)]], (0, 1, 2, 0)),
    ],
    ids=["rewound", "continued", "no-clock", "replicas"],
)
def test_only_a_repeated_instant_is_left_out(files, counted):
    for number, frames in enumerate(files):
        Path(f"run.{number}").write_text("".join(snapshot(step, FRAMES[k]) for step, k in frames))
    found, notes = value_and_notes("pair-counts", "run.*", BINS)
    assert found == in_first_box(*FRAMES[list(counted)]) and "timestep" in notes


def test_two_inputs_are_brought_to_the_unit_of_the_first():
    Path("a.dump").write_text("ITEM: UNITS\nmetal\n" + snapshot(0, FRAMES[0]))
    with write_h5md(FRAMES[1:2] / 10, {"edges": SIDES[0] * 100}) as file:
        file["particles/all/position/value"].attrs["unit"] = "nm"
        file["particles/all/box/edges"].attrs["unit"] = "10-12 m"
    wanted = np.histogram(np.linalg.norm(image_steps(*FRAMES[:2], np.diag(SIDES[0])), axis=-1), EDGES)[0]
    assert value("pair-counts", "a.dump", "a.h5md", BINS) == wanted.tolist()
    with h5py.File("a.h5md", "a") as file:
        file["particles/all/box/edges"].attrs["unit"] = "sigma"
    assert "'sigma' does not convert" in error("compute", "pair-counts", "a.h5md", BINS)


def test_h5md_boxes_are_matched_to_frames_by_step():
    matrices = [np.diag(SIDES[k // 2]) * (1 + k % 2) for k in range(5)]
    with write_h5md(FRAMES, {"edges/value": matrices, "edges/step": 5}) as file:
        file["particles/all/position/step"] = [0, 10, 20]
    assert value("pair-counts", "a.h5md", BINS) == PERIODIC
    write_h5md(FRAMES[:1], {"edges": [8, np.nan, 10]}, ("periodic", "none", "periodic")).close()
    assert value("pair-counts", "a.h5md", BINS) == close_pairs(FRAMES[0], EDGES, np.array([8, 1e9, 10]))


@pytest.mark.parametrize("marked, ranks", [("id", 4), ("position", 1)])
def test_h5md_rows_with_the_fill_value_hold_no_particle(marked, ranks, rng):
    present = rng.random((3, 30)) < 0.7
    with write_h5md(FRAMES, {"edges/value": SIDES}) as file:
        group = file["particles/all"]
        if marked == "id":
            group.create_dataset("id/value", data=np.where(present, np.arange(30), -1), fillvalue=-1)
        else:
            del group["position/value"]
            group.create_dataset(
                "position/value", data=np.where(present[..., None], FRAMES, np.nan), fillvalue=np.nan
            )
    wanted = mean_xi([frame[kept] for frame, kept in zip(FRAMES, present, strict=True)], SIDES)
    assert compute("pair-counts", "a.h5md", BINS, ranks=ranks)["xi"] == pytest.approx(wanted, abs=1e-12)


def test_h5md_with_a_triclinic_box_for_each_frame():
    cells = np.array([np.diag(sides) + np.tril(np.full((3, 3), tilt), -1) for tilt, sides in enumerate(SIDES)])
    write_h5md(FRAMES, {"edges/value": cells}).close()
    steps = [image_steps(x, x, cell)[np.triu_indices(30, 1)] for x, cell in zip(FRAMES, cells, strict=True)]
    wanted = np.histogram(np.linalg.norm(steps, axis=-1).min(-1), EDGES)[0]
    assert value("pair-counts", "a.h5md", BINS) == wanted.tolist()
