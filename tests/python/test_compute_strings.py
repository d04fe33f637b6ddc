import csv
import os
import pty
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from rapidfuzz import distance

from support import command, error, peak_megabytes, run, value, write_h5


@pytest.fixture
def words(rng):
    made = ["".join(rng.choice(list("abcé"), size)) for size in [*rng.integers(1, 9, 120), 150, 70]]
    Path("a.txt").write_text("\n".join(made))
    return made


@pytest.mark.sanitize
def test_the_matrix_is_the_same_in_every_form(words):
    wanted = [[distance.Jaro.similarity(a, b) for b in words] for a in words]
    write_h5("a.h5", variable=words, fixed=np.array([word.encode() for word in words]))
    assert value("jaro", "a.txt") == value("jaro", "a.h5:/variable", "a.h5:/fixed", ranks=3) == wanted
    run("compute", "jaro", "a.txt", "--out=m.h5", ranks=2)
    assert h5py.File("m.h5")["value"][:].tolist() == wanted
    run("compute", "jaro", "a.txt", "--out=m.csv")
    rows = list(csv.reader(Path("m.csv").read_text().splitlines()))
    assert rows[0][1:] == [row[0] for row in rows[1:]] == words
    assert [list(map(float, row[1:])) for row in rows[1:]] == wanted


@pytest.mark.parametrize("options", [["--top-k=3"], ["--min-score=0.8"], ["--top-k=2", "--min-score=0.9"]])
def test_lists_do_not_depend_on_the_ranks(words, options):
    listed = value("jaro-winkler", "a.txt", *options)
    assert listed == sorted(listed, key=lambda match: (match[0], -match[2], match[1])) != []
    assert all(
        i != j and score == distance.JaroWinkler.similarity(words[i], words[j]) for i, j, score in listed
    )
    run("compute", "jaro-winkler", "a.txt", *options, "--out=l.h5", ranks=3)
    assert h5py.File("l.h5")["value"][:].tolist() == listed


def test_distances_rise_on_any_ranks(words):
    edits = [[distance.OSA.distance(a, b) for b in words] for a in words]
    near = sorted((i, d, j) for i, row in enumerate(edits) for j, d in enumerate(row) if i < j and d <= 2)
    assert value("osa", "a.txt", "--max-edits=2", "--distance", ranks=3) == [[i, j, d] for i, d, j in near]
    assert value("osa", "a.txt", "--distance") == edits
    assert run("compute", "osa", "a.txt", "--max-edits=0", "--distance").stdout.startswith("i,j,distance,a,b\n")
    assert "count edits" in error("compute", "jaro", "a.txt", "--max-edits=1")


@pytest.mark.sanitize
def test_records_keep_their_keys_and_never_become_formulas():
    Path("a.csv").write_text('Key,Name\n007,=Renée\n8,\n"9,1",=RENE\u0301E\n10,\n')
    run("compute", "jaro", "a.csv:name", "--id=key", "--fold", "--min-score=0", "--out=l.csv")
    assert list(csv.reader(Path("l.csv").read_text().splitlines())) == [
        ["i", "j", "score", "a", "b", "a_id", "b_id"],
        ["0", "2", "1", "'=Renée", "'=RENE\u0301E", "007", "9,1"],
    ]
    assert value("jaro", "a.csv:name", "--id=key", "--fold", "--min-score=1") == [[0, 2, 1, "007", "9,1"]]


def test_a_list_too_long_to_hold_is_streamed():
    Path("a.txt").write_text("same\n" * 6000)
    megabytes, _ = peak_megabytes("compute", "jaro", "a.txt", "--min-score=1", "--out=l.h5")
    listed = h5py.File("l.h5")["value"]
    assert len(listed) == 6000 * 5999 // 2 and list(listed[-1]) == [5998, 5999, 1] and megabytes < 512
    os.remove("l.h5")


def test_a_matrix_that_cannot_fit_the_disk_is_refused_at_once():
    Path("a.txt").write_text("a\n" * 5_000_000)
    assert "disk" in error("compute", "jaro", "a.txt", "--out=m.h5")
    assert os.listdir() == ["a.txt"]


def test_a_large_matrix_is_not_poured_onto_a_terminal(words):
    ends = pty.openpty()
    done = subprocess.run(
        command("compute", "jaro", "a.txt"), stdout=ends[1], stderr=subprocess.PIPE, text=True, timeout=60
    )
    assert done.returncode == 2 and "--out" in done.stderr


def test_a_string_past_the_limit_is_named():
    Path("a.txt").write_text("a\n" + "b" * 100_001)
    assert "index 1 has 100001 code points" in error("compute", "jaro", "a.txt")
