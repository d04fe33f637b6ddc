"""--where, against a count of every pair of the rows that NumPy keeps."""

from pathlib import Path

import chemfiles
import h5py
import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from plain_pairs import BINS, every_pair
from scipy import stats

from support import close_pairs, compute, error, value, value_and_notes, write_h5

EDGES = np.array([0, 1, 2, 3.5])
FROM_ZERO = "--edges=0,1,2,3.5"
SHELLS = 4 / 3 * np.pi * np.diff(EDGES**3)


def write_dump(name, frames, steps=None):
    """Each frame has rows of id, type, x, y and z."""
    with open(name, "w") as file:
        for step, rows in zip(steps or range(len(frames)), frames, strict=True):
            file.write(
                f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS pp pp pp\n"
            )
            file.write("0 8\n" * 3 + "ITEM: ATOMS id type x y z\n")
            np.savetxt(file, rows, "%.17g")


def between(xyz, first, second, weights=None):
    """The pairs of distinct atoms from two masks in a box of 8, and their g(r)."""
    weights = np.ones(len(xyz)) if weights is None else weights
    i, j = np.nonzero(np.outer(first, second) & ~np.eye(len(xyz), dtype=bool))
    steps = (xyz[i] - xyz[j] + 4) % 8 - 4
    pairs = np.histogram(np.linalg.norm(steps, axis=1), EDGES, weights=weights[i] * weights[j])[0]
    return pairs, pairs / (weights[i] @ weights[j] * SHELLS / 8**3)


@pytest.mark.parametrize(
    "first, second, ranks", [("1", "2", 1), ("1", "1", 2), ("1,3", "3,2", 4), ("3", "", 1)]
)
def test_types_change_between_frames_and_no_atom_pairs_with_itself(rng, first, second, ranks):
    frames = [
        np.c_[rng.permutation(90) + 1, rng.integers(1, top, 90), rng.random((90, 3)) * 8] for top in (3, 4, 4)
    ]
    write_dump("salt.dump", frames)
    wanted = []
    for rows in frames:
        masks = [np.isin(rows[:, 1], list(map(int, (own or "1,2,3").split(",")))) for own in (first, second)]
        wanted += [between(rows[:, 2:], *masks)] if masks[0].any() else []
    where = [f"--where=type={own}" if own else "--where=all" for own in (first, second)]
    found = compute("pair-counts", "salt.dump", "./salt.dump", *where, FROM_ZERO, ranks=ranks)
    assert found["value"] == np.sum(wanted, 0)[0].tolist()
    assert np.add(found["xi"], 1) == pytest.approx(np.mean(wanted, 0)[1], 1e-12)


def test_weights_follow_the_kept_atoms_of_frames_in_pieces(rng):
    rows, weights = (
        np.c_[np.arange(150) + 1, rng.integers(1, 4, 150), rng.random((150, 3)) * 8],
        rng.random(150),
    )
    write_dump("pieces.dump", [rows[:70], rows[70:]], [5, 5])
    np.save("w.npy", weights)
    both = ["pair-counts", "pieces.dump", "pieces.dump", "--where=type=1,2", "--where=type=2"]
    found = compute(*both, FROM_ZERO, "--weights=w.npy", "--weights=w.npy", ranks=2)
    pairs, g = between(rows[:, 2:], rows[:, 1] < 3, rows[:, 1] == 2, weights)
    assert found["weighted"] == pytest.approx(pairs, 1e-12)
    assert np.add(found["xi"], 1) == pytest.approx(g, 1e-12)
    whole, sampled = (compute(*both, BINS, *more)["xi"] for more in ([], ["--sample=150"]))
    assert sampled == pytest.approx(whole, 1e-12)
    assert "start the bins above 0" in error("compute", *both, FROM_ZERO, "--sample=20")
    assert "type=7; its values are '1', '2', '3'" in error(
        "compute", *both[:2], "--where=type=1,7", BINS, ranks=2
    )


def test_species_of_xyz_h5md_and_structures(rng):
    xyz, codes = rng.integers(0, 8000, (2, 60, 3)) / 1000, rng.integers(0, 2, 60)
    names = np.array(["NA", "CL"])[codes]
    wanted = np.sum([close_pairs(frame[codes == 0], EDGES, 8) for frame in xyz], 0).tolist()
    with open("a.xyz", "w") as file:
        for frame in xyz:
            file.write(
                "60\n\n" + "".join(f"{n} {x} {y} {z}\n" for n, (x, y, z) in zip(names, frame, strict=True))
            )
    with h5py.File("a.h5md", "w") as file:
        file.create_group("h5md")
        atoms = file.create_group("particles/all")
        atoms.create_dataset(
            "position/value", data=np.pad(xyz, ((0, 0), (1, 0), (0, 0)), constant_values=-1), fillvalue=-1
        )
        atoms.create_dataset(
            "species/value", data=[np.r_[0, codes]] * 2, dtype=h5py.enum_dtype({"NA": 0, "CL": 1})
        )
    for name in ("a.gro", "a.dcd"):
        with chemfiles.Trajectory(name, "w") as file:
            for positions in xyz * (10 if name == "a.gro" else 1):
                frame = chemfiles.Frame()
                frame.cell = chemfiles.UnitCell([80 if name == "a.gro" else 8] * 3)
                for atom, position in zip(names, positions, strict=True):
                    frame.add_atom(chemfiles.Atom(str(atom)), position)
                file.write(frame)
    for file, column in ("a.xyz", "species"), ("a.h5md", "species"), ("a.gro", "name"), ("a.dcd", "a.gro:name"):
        assert value("pair-counts", file, f"--where={column}=NA", FROM_ZERO, "--box=8") == wanted, file
    assert "conf.gro:name" in error("compute", "pair-counts", "a.dcd", "--where=name=NA", BINS)


def test_structures_as_other_programs_write_them():
    def atoms(x, place=" "):
        return "".join(
            f"ATOM  {k:5}  O  {place}HOH A{k:4}    {own:8.3f}   1.000   1.000  1.00  0.00           O\n"
            for k, own in enumerate((0.25, x), 1)
        )

    cell = "CRYST1    8.000    8.000    8.000  90.00  90.00  90.00 P 1           1\n"
    models = cell + f"MODEL        1\n{atoms(7.75)}ENDMDL\nMODEL        2\n{atoms(6.75)}"
    for text in (models + "ENDMDL\nEND\n", f"{cell}{atoms(7.75)}END\n{atoms(6.75)}END\n"):
        Path("a.pdb").write_text(text)
        assert value("pair-counts", "a.pdb", "--where=Type=O", FROM_ZERO) == [1, 1, 0]
    Path("a.pdb").write_text(models)
    assert "frame 1 is cut short" in error("compute", "pair-counts", "a.pdb", BINS)
    Path("a.pdb").write_text(f"{cell}{atoms(1, 'A')}END\n")
    assert "2 of its atoms are alternate" in value_and_notes("pair-counts", "a.pdb", BINS)[1]
    rows = "".join(f"    1SOL     OW{k:5}{x:8.3f}   1.000   1.000\n" for k, x in ((1, 0.25), (2, 7.75)))
    Path("a.gro").write_text(f"Water\n2\n{rows}   8.0   8.0   8.0\n\n")
    assert value("pair-counts", "a.gro", FROM_ZERO) == [1, 0, 0]


def test_a_quoted_value_may_hold_commas():
    Path("t.csv").write_text('town,n\n"Paris, TX",1\nParis,5\nEly,3\n')
    found = value("entropy", "t.csv:n", '--where=town=Ely, "Paris, TX"')
    assert found == pytest.approx(stats.entropy([1, 3]), 1e-14)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.fits", "t.npy", "t.h5", "t.h5:/group:x,y,z"])
def test_tables_whose_other_rows_have_gaps(rng, name):
    table = pd.DataFrame(rng.random((300, 4)) * 8, columns=["x", "y", "z", "w"])
    table["kind"], table["survey"] = rng.choice(["galaxy", "star"], 300), 2**60 + rng.integers(0, 2, 300)
    table.loc[(table.kind == "star") & (table.survey == 2**60), ["z", "w"]] = np.nan
    records = table.to_records(index=False, column_dtypes={"kind": "S8"})
    table.to_csv("t.csv", index=False)
    table.to_parquet("t.parquet")
    Table(records).write("t.fits")
    np.save("t.npy", records)
    write_h5("t.h5", **({f"group/{key}": records[key] for key in table} if "group" in name else {"t": records}))
    weights = "t.h5:/group/w" if "group" in name else "t.h5:/t:w" if name == "t.h5" else f"{name}:w"
    where = ["--where=kind=galaxy", f"--where=survey={2**60 + 1}"]
    a, b = (
        table[kept].to_numpy()[:, :4].astype(float) for kept in (table.kind == "galaxy", table.survey > 2**60)
    )
    found = compute(
        "pair-counts", name, name, *where, BINS, *[f"--weights={weights}"] * 2, ranks=1 + (name == "t.csv")
    )
    assert found["weighted"] == pytest.approx(every_pair(a[:, :3], b[:, :3], a[:, 3], b[:, 3])[0], 1e-12)


def test_flags_and_totals():
    table = Table(
        {"town": ["Ely", "Rye", "Total"] * 2, "n": [1, 3, 4, 2, 2, 4], "is_town": [True, True, False] * 2}
    )
    table["year"] = [2019] * 3 + [2020] * 3
    table.write("t.fits")
    table.write("t.csv")
    wanted = pytest.approx(stats.entropy([1, 3, 2, 2]), 1e-14)
    assert value("entropy", "t.fits:n", "--where=is_town=T") == wanted
    assert value("entropy", "t.csv:n", "--where=town=Ely,Rye") == wanted
    assert "line 7: the row 'Total' is the sum" in error("compute", "entropy", "t.csv:n", "--where=year=2020")


def test_distributions_and_strings(rng):
    table = np.c_[rng.integers(0, 3, 30_000) / 2, rng.random((30_000, 2))]
    np.savetxt("t.txt", table, header="dose p q")
    kept = table[table[:, 0] != 0, 1:]
    found = value("entropy", "t.txt:p,q", "--where=dose=0.5,1", "--axis=0", ranks=3)
    assert found == pytest.approx(stats.entropy(kept), 1e-12)
    np.savetxt("u.txt", table[:99], header="dose p q")
    found = value("entropy", "[tu].txt:p", "--each", "--where=dose=0")
    assert found == pytest.approx([stats.entropy(own[own[:, 0] == 0, 1]) for own in (table, table[:99])], 1e-12)
    Path("n.csv").write_text("id,name,town\na,Martha,Ely\nb,Marhta,Rye\nc,Dwayne,Ely\nd,Duane,Ely\n")
    found, notes = value_and_notes("jaro", "n.csv:name", "--where=town=Ely", "--min-score=0.8")
    assert [match[:2] for match in found] == [[1, 2]] and "count the 3 kept rows" in notes
    for where, message in (
        (["--where=town"], "COLUMN=VALUE"),
        (["--where=town=Ely", "--where=all"], "once for each input"),
        (["--where=city=Ely"], "no column 'city'"),
        (["--where=town=ely"], "'Ely', 'Rye'"),
    ):
        assert message in error("compute", "jaro", "n.csv:name", *where)
