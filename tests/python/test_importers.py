"""Formats that Python's libraries read, `metrikos import`, and matches as Parquet."""

import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import chemfiles
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from pyarrow import feather
from scipy import sparse, stats

from support import PROGRAM, close_pairs, command, error, run, value, value_and_notes, wait_for

BIG = 2**62


@pytest.fixture(autouse=True)
def _leaves_nothing(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield
    assert list(folder.rglob("metrikos-*")) == []


def refusal(*arguments, **options):
    message = error("compute", *arguments, **options)
    assert "scratch" not in message
    return message


def information(table):
    return stats.entropy(np.ravel(table), np.outer(np.sum(table, 1), np.sum(table, 0)).ravel())


@pytest.fixture
def people():
    return pa.table(
        {
            "Name": pa.array(["Ann", "Ann", None, "Ann", "NA", "NA", "Ann", "Ann"]).dictionary_encode(),
            "key": [BIG + 1, BIG + 1, BIG + 1, BIG + 2, -5, -5, None, None],
            "a/b": pa.array([1, 2, None, 4, 5, 6, 7, 8], pa.uint8()),
            "tags": [[1], [], [2, 3], None, [], [], [], []],
        }
    )


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_strings_with_nulls_categories_and_long_keys(people, name):
    pq.write_table(people, name, 3) if name == "a.parquet" else feather.write_feather(people, name, chunksize=3)
    assert value("jaro", f"{name}:name", "--block=key", "--min-score=1") == [[0, 1, 1], [4, 5, 1]]


def test_a_kept_table_reads_like_its_source(people):
    pq.write_table(people, "a.parquet")
    run("import", "a.parquet", "--out=a.h5")
    assert "exists" in error("import", "a.parquet", "--out=a.h5")
    assert h5py.File("a.h5")["key"][0] == BIG + 1
    assert value("jaro", "a.h5", "--block=2", "--min-score=1") == [[0, 1, 1], [4, 5, 1]]
    assert value("entropy", "a.h5:a/b", "--nan=omit") == pytest.approx(stats.entropy([1, 2, 4, 5, 6, 7, 8]))
    assert "a.h5:tags holds lists of different lengths" in refusal("entropy", "a.h5:tags")
    assert "a.parquet:a/b has missing data at index 2" in refusal("entropy", "a.parquet:a/b")
    assert "a.parquet has no column 'nom'; its columns are 'Name', 'key'" in refusal("jaro", "a.parquet:nom")
    assert run("info", "a.parquet").stdout.splitlines()[3].split() == ["2", "key", "8", "int64"]


def test_matches_as_parquet(people):
    pq.write_table(people.slice(0, 3), "a.parquet")
    run(
        "compute",
        "osa",
        "a.parquet:name",
        "--id=key",
        "--max-edits=1",
        "--distance",
        "--out=m.parquet",
        ranks=2,
    )
    keys = {"a_id": BIG + 1, "b_id": BIG + 1}
    assert pq.read_table("m.parquet").to_pylist() == [dict(i=0, j=1, distance=0, a="Ann", b="Ann", **keys)]
    np.save("a.npy", np.eye(3))
    assert "only matches of strings" in refusal("pair-counts", "a.npy", "--edges=0,1", "--out=b.parquet")


def test_groups_as_parquet_keep_keys_of_digits_as_text():
    born = pa.array(np.array(["2001-02-03", "2001-02-03T04:05:06.50", "2001-02-03"], "M8[ms]"))
    pq.write_table(pa.table({"name": ["Ann"] * 3, "born": born, "key": ["7", "8", "9"]}), "a.parquet")
    run(
        "compute",
        "jaro",
        "a.parquet:born",
        "--block=name",
        "--min-score=1",
        "--id=key",
        "--groups",
        "--out=g.parquet",
    )
    assert pq.read_table("g.parquet").to_pydict() == {
        "i": [0, 1, 2],
        "group": [0, 1, 0],
        "a": ["2001-02-03", "2001-02-03 04:05:06.5", "2001-02-03"],
        "a_id": ["7", "8", "9"],
    }


def test_a_total_in_the_middle_of_a_long_table():
    names, counts = ["tract"] * 70_001, np.ones(70_001, int)
    names[50_000], counts[50_000] = "Grand TOTAL", 70_000
    pq.write_table(pa.table({"name": names, "n": counts}), "a.parquet", 30_000)
    assert "index 50000: the row 'Grand TOTAL' is the sum" in refusal("entropy", "a.parquet:n")


def test_ranks_with_their_own_temporary_folders_read_a_pattern(rng):
    points = rng.random((60, 3))
    for k, part in enumerate(np.split(points, 2)):
        pq.write_table(
            pa.table({"id": range(30), "z": part[:, 2], "x": part[:, 0], "y": part[:, 1]}), f"{k}.pq"
        )
    # A relative TMPDIR is another folder on each rank.
    script = 'mkdir "$TMPDIR/$$" && cd "$TMPDIR/$$" && TMPDIR=. exec "$@"'
    words = ["compute", "pair-counts", f"{Path.cwd()}/*.pq", "--edges=0,0.3,0.6", "--json"]
    done = run("-c", script, "sh", PROGRAM, *words, program="sh", ranks=3)
    assert json.loads(done.stdout)["value"] == close_pairs(points, [0, 0.3, 0.6])


def test_an_index_labels_the_rows_and_lists_are_rows(rng):
    counts = pd.DataFrame([[3, 9], [7, 2], [1, 5]], pd.Index(["a", "b", "c"], name="kind"), ["no", "yes"])
    counts.to_parquet("a.parquet")
    assert value("mutual-information", "a.parquet") == pytest.approx(information(counts.values))
    rows = rng.random((5, 4))
    pq.write_table(pa.table({"doc": [{"topics": list(row)} for row in rows]}), "b.parquet", 2)
    assert value("entropy", "b.parquet:doc.topics", "--axis=1") == pytest.approx(stats.entropy(rows, axis=1))


def write_book(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


def test_sheets_titles_gaps_and_totals():
    write_book(
        "a.xlsx",
        Farms=[["Harvest"], [], ["farm", "rye", "oats"], ["North", 3, 9], ["South", 7, "NA"], ["East", "1", 5]],
        People=[
            ["name", "zip"],
            ["Ann", 40210],
            ["Ann", "40210"],
            ["Ann", None],
            [],
            ["#N/A", 1],
            ["NA", 1],
            ["NA", 1],
        ],
        Sums=[["farm", "rye"], ["Total", 4], ["North", 3], ["South", 1]],
    )
    found, notes = value_and_notes("mutual-information", "a.xlsx", "--nan=omit")
    assert found == pytest.approx(information([[3, 9], [7, 0], [1, 5]]))
    assert "skipped row 1" in notes and "the sheet 'Farms' is read" in notes
    found, notes = value_and_notes("jaro", "a.xlsx:people:name", "--block=zip", "--min-score=1")
    assert found == [[0, 1, 1]] and "skipped 1 empty row, at row 5" in notes
    assert "a.xlsx, line 2: the row 'Total' is the sum" in refusal("entropy", "a.xlsx:Sums")


def test_an_empty_row_of_numbers_keeps_two_sheets_aligned():
    write_book("a.xlsx", P=[["p"], [], [1], [], [2], [3]], Q=[["q"], [9], [4], [5], [1], [2]])
    assert value("kl", "a.xlsx:P:p", "a.xlsx:Q:q", "--nan=omit") == pytest.approx(
        stats.entropy([1, 2, 3], [4, 1, 2])
    )


def test_text_that_is_named_like_a_workbook_stays_text():
    Path("a.xls").write_text("PAR1\t1\nPAR2\t1\n")
    assert value("entropy", "a.xls:2", "--base=2") == 1


def test_sparse_matrices(rng):
    counts = rng.integers(0, 3, (6, 9)) + np.eye(6, 9, dtype=int)
    with gzip.open("a.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, sparse.coo_array(counts))
    sparse.save_npz("a.npz", sparse.csc_array(counts))
    run("import", "a.npz", "--out=a.h5")
    for name in ("a.mtx.gz", "a.h5"):
        assert value("entropy", name, "--axis=1") == pytest.approx(stats.entropy(counts, axis=1))


def test_the_arrays_of_an_archive(rng):
    weights = np.asfortranarray(rng.integers(1, 9, (300_000, 2), "i1"))
    np.savez("a.npz", p=weights, q=[1, 2], names=["Zoë", "Zoë"])
    assert value("entropy", "a.npz:p", "--axis=0") == pytest.approx(stats.entropy(weights.astype(float)))
    assert value("jaro", "a.npz", "--min-score=1") == [[0, 1, 1]]
    assert "a.npz has several datasets" in refusal("entropy", "a.npz")


def write_trajectory(name, frames, cells):
    with chemfiles.Trajectory(name, "w") as file:
        for step, (positions, cell) in enumerate(zip(frames, cells, strict=True)):
            frame = chemfiles.Frame()
            frame.resize(len(positions))
            frame.positions[:], frame.cell, frame.step = positions, cell, step
            file.write(frame)


@pytest.mark.parametrize(("name", "angstroms"), [("a.dcd", 1), ("a.xtc", 10), ("a.trr", 10)])
def test_a_trajectory_is_counted_in_its_own_unit_and_boxes(rng, name, angstroms):
    frames, sides, edges = rng.integers(0, 400, (2, 40, 3)) / 100, [4, 4.5], [0, 0.777, 1.777]
    write_trajectory(name, frames * angstroms, [chemfiles.UnitCell([side * angstroms] * 3) for side in sides])
    wanted = np.add(*(close_pairs(frame, edges, side) for frame, side in zip(frames, sides, strict=True)))
    assert value("pair-counts", name, "--edges=0,0.777,1.777") == wanted.tolist()


def test_a_tilted_box_is_kept_and_a_cut_frame_refused(rng):
    write_trajectory("a.trr", rng.random((2, 20, 3)), [chemfiles.UnitCell([20, 20, 30], [90, 90, 60])] * 2)
    run("import", "a.trr", "--out=a.h5")
    edges = h5py.File("a.h5")["particles/all/box/edges/value"]
    assert edges[1] == pytest.approx(np.array([[2, 0, 0], [1, 3**0.5, 0], [0, 0, 3]]), abs=1e-6)
    assert edges.attrs["unit"] == b"nm"
    os.truncate("a.trr", os.path.getsize("a.trr") - 9)
    assert "a.trr: frame 1 is cut short" in refusal("pair-counts", "a.trr", "--edges=0,1")


@pytest.mark.parametrize(("name", "atoms"), [("a.xtc", 5), ("a.xtc", 20), ("a.trr", 20)])
def test_a_frame_that_is_cut_inside_its_heading(rng, name, atoms):
    write_trajectory(name, rng.random((2, atoms, 3)), [chemfiles.UnitCell([30] * 3)] * 2)
    Path(name).write_bytes((whole := Path(name).read_bytes()) + whole[:40])
    assert f"{name}: frame 2 is cut short" in refusal("pair-counts", name, "--edges=0,1")


def python_that(script):
    Path("python").write_text(f"#!/bin/sh\n{script}\n")
    Path("python").chmod(0o755)
    return {"METRIKOS_PYTHON": str(Path("python").resolve())}


def test_a_damaged_file_and_a_missing_package():
    Path("a.parquet").write_text("name\nAnn\n")
    assert "reading a.parquet as Parquet failed" in refusal("jaro", "a.parquet")
    Path("sitecustomize.py").write_text("import sys; sys.modules['pyarrow'] = None")
    message = refusal("jaro", "a.parquet", env=python_that(f'PYTHONPATH=. exec {sys.executable} "$@"'))
    assert message.endswith("-m pip install pyarrow")


def test_a_signal_removes_the_copy_and_ends_python():
    os.mkfifo("a.npz")  # which Python waits to open
    env = python_that(f'echo $$ > pid.new; mv pid.new pid; exec {sys.executable} "$@"')
    with subprocess.Popen(command("compute", "entropy", "a.npz"), env=os.environ | env) as program:
        wait_for(lambda: any(copy.stat().st_size for copy in Path("scratch").glob("*/0.h5")))
        program.terminate()
    assert program.returncode == -signal.SIGTERM

    def has_ended():
        try:
            return ") Z " in Path(f"/proc/{Path('pid').read_text().strip()}/stat").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True

    wait_for(has_ended)
