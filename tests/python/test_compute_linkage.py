"""Aligned lists, blocks and repeats in `compute`, against RapidFuzz."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from plain_matches import listed, theirs, words
from rapidfuzz import distance

from support import error, run, value, write_h5


@pytest.mark.sanitize
@pytest.mark.parametrize("ranks", [1, 4])
def test_blocks_and_repeats_over_ranks(rng, ranks):
    a, b = words(rng, 900, 3, "abc"), words(rng, 700, 3, "abc")
    a_keys, b_keys = (rng.choice(["x", "y", "", "z"], len(own), p=[0.8, 0.1, 0.05, 0.05]) for own in (a, b))
    pd.DataFrame({"name": a, "zone": a_keys}).to_csv("a.csv", index=False)
    pd.DataFrame({"area": b_keys, "name": b}).to_csv("b.csv", index=False)
    meets = (a_keys[:, None] == a_keys) & (a_keys != "")
    own, across = theirs(distance.OSA, a, a), theirs(distance.OSA, a, b)
    for arguments, wanted in [
        ("--block=zone --min-score=0.9", listed(own, np.triu(meets, 1), None, 0.9)),
        ("--block=zone --top-k=30", listed(own, meets & ~np.eye(900, dtype=bool), 30)),
        ("--min-score=0.9", listed(own, np.triu(np.ones_like(own), 1), None, 0.9)),
        (
            "b.csv:name --block=zone,area --top-k=2",
            listed(across, (a_keys[:, None] == b_keys) & (b_keys != ""), 2),
        ),
    ]:
        assert value("osa", "a.csv:name", *arguments.split(), ranks=ranks) == wanted


@pytest.mark.sanitize
@pytest.mark.parametrize("ranks", [1, 3])
def test_aligned_columns(ranks):
    Path("a.csv").write_text("id,a,b\np,abcd,abdc\nq,ab,\nr,same,same\ns,abcd,wxyz\n")
    inputs = "osa", "a.csv:a", "a.csv:b", "--aligned"
    assert value(*inputs, ranks=ranks) == [0.75, 0, 1, 0]
    assert value(*inputs, "--min-score=0", ranks=ranks) == [[0, 0, 0.75], [2, 2, 1], [3, 3, 0]]
    assert value(*inputs, "--id=id", ranks=ranks)[1] == [2, 2, 1, "r", "r"]
    run("compute", *inputs, "--out=b.h5", "--precision=f32", ranks=ranks)
    assert list(h5py.File("b.h5")["value"]) == [0.75, 0, 1, 0]


def test_a_nan_key_is_in_no_block():
    write_h5("a.h5", text=[b"a"] * 4, zone=[1, np.nan, np.nan, 1], id=[5, 6, 7, 8])
    assert value("osa", "a.h5:/text", "--block=zone", "--id=id") == [[0, 3, 1, "5", "8"]]


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("a.csv:a --aligned", "two inputs"),
        ("a.csv:a b.txt --aligned", "has 2 strings and b.txt has 3"),
        ("a.csv:a b.txt --aligned --min-score=0.5", "has 2 strings and b.txt has 3"),
        ("a.csv:a gap.txt --aligned", "gap.txt has empty lines"),
        ("a.csv:a --block=zone", "no column 'zone'"),
        ("b.txt --block=zone", "needs a table"),
        ("a.csv:a --prefix-weight=0.2", "only Jaro-Winkler"),
    ],
)
def test_bad_input(arguments, words):
    Path("a.csv").write_text("a,b\nx,y\nz,w\n")
    Path("gap.txt").write_text("x\n\nz\n")
    Path("b.txt").write_text("x\ny\nz\n")
    assert words in error("compute", "osa", *arguments.split())
