"""The groups that matches connect, against SciPy's connected components."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from plain_matches import theirs, words
from rapidfuzz import distance
from scipy import sparse

import metrikos
from support import error, run, value


def first_rows(i, j, n):
    _, labels = sparse.csgraph.connected_components(sparse.coo_array((np.ones(len(i)), (i, j)), (n, n)), False)
    return np.unique(labels, return_index=True)[1][labels].tolist()


def test_groups_are_connected_components(rng):
    for links in (0, 200, 500, 3000):
        i, j = rng.integers(1000, size=(2, links))
        assert metrikos.groups(i.astype("u2"), j.tolist(), 1000).tolist() == first_rows(i, j, 1000)
    chain = np.arange(100_000)[::-1]
    assert not metrikos.groups(chain[1:], chain[:-1], 100_000).any()
    assert metrikos.groups([], [], 0).dtype == np.int64


@pytest.mark.parametrize(
    "arguments, words",
    [
        (([0], [3], 3), r"\(0, 3\) is not within a list of 3"),
        (([-1], [0], 3), "not within"),
        (([0, 1], [1], 3), "i has 2 indices, but j has 1"),
        (([0], [0.5], 3), "j holds float64"),
        (([[0]], [0], 3), "one dimension"),
        (([], [], -1), "negative"),
    ],
)
def test_bad_pairs(arguments, words):
    with pytest.raises(ValueError, match=words):
        metrikos.groups(*arguments)


@pytest.mark.parametrize("ranks", [1, 3])
def test_compute_gives_groups(rng, ranks):
    names = np.array([*words(rng, 300, 7, "abc"), "", ""])
    keys = rng.choice(["x", "y", ""], len(names))
    pd.DataFrame({"name": names, "zone": keys}).to_csv("a.csv", index=False)
    present = (names != "") & (names != "")[:, None]
    near = (theirs(distance.OSA, names.tolist(), names.tolist()) >= 0.8) & present
    meets = (keys[:, None] == keys) & (keys != "")
    command = "osa", "a.csv:name", "--groups", "--min-score=0.8"
    assert value(*command, ranks=ranks) == first_rows(*np.nonzero(near), len(names))
    run("compute", *command, "--block=zone", "--out=groups.h5", ranks=ranks)
    assert h5py.File("groups.h5")["value"][:].tolist() == first_rows(*np.nonzero(near & meets), len(names))


def test_groups_as_a_table():
    Path("a.csv").write_text('id,name\np,abcd\nq,"w,x"\nr,abce\ns,abfe\n')
    printed = run("compute", "levenshtein", "a.csv:name", "--max-edits=1", "--groups", "--id=id").stdout
    assert printed == 'i,group,a,a_id\n0,0,abcd,p\n1,1,"w,x",q\n2,0,abce,r\n3,0,abfe,s\n'


def test_a_second_step_reads_the_texts_of_the_first():
    Path("a.csv").write_text('name,street\n"NA","None"\n"NA","None"\n"NA",NULL\n"NA",NULL\n')
    run("compute", "osa", "a.csv:name", "--max-edits=0", "--groups", "--id=street", "--out=b.csv")
    assert value("osa", "b.csv:a", "--max-edits=0", "--groups") == [0, 0, 0, 0]
    assert value("osa", "b.csv:a_id", "--max-edits=0", "--groups") == [0, 0, 2, 3]
    assert run("compute", "osa", "a.csv:street", "--max-edits=0").stdout.endswith(',"None","None"\n')


def test_equal_strings_are_not_listed_pair_by_pair():
    Path("a.txt").write_text("same\nother\n" * 50_000)
    assert value("jaro", "a.txt", "--min-score=0.9", "--groups") == [0, 1] * 50_000


@pytest.mark.parametrize(
    "arguments, words",
    [("", "needs --min-score"), ("a.txt --top-k=1", "one input"), ("--max-edits=1 --distance", "excludes")],
)
def test_bad_options(arguments, words):
    Path("a.txt").write_text("x\ny\n")
    assert words in error("compute", "osa", "a.txt", *arguments.split(), "--groups")
