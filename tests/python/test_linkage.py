"""Edit distances, an index, aligned lists, blocks and repeats, from Python and `compute`, against RapidFuzz."""

import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from rapidfuzz import distance, process

import metrikos
from support import ROOT, error, run, value, write_h5

PEERS = {"levenshtein": distance.Levenshtein, "indel": distance.Indel, "osa": distance.OSA}


def words(rng, count, longest=9, letters="abcé日😀"):
    return ["".join(rng.choice(list(letters), rng.integers(1, longest + 1))) for _ in range(count)]


def theirs(peer, a, b, **options):
    return process.cdist(a, b, scorer=peer.normalized_similarity, dtype="f8", scorer_kwargs=options)


def listed(scores, allowed, top_k=None, min_score=0):
    rows = (
        [[i, j, row[j]] for j in np.argsort(-row, kind="stable") if allowed[i, j] and row[j] >= min_score][
            :top_k
        ]
        for i, row in enumerate(scores)
    )
    return [match for row in rows for match in row]


@pytest.mark.parametrize("name", PEERS)
def test_edit_distances_are_rapidfuzzs(rng, name):
    a, b = ["", *words(rng, 30), *words(rng, 20, 400)], ["", *words(rng, 150, 70), *words(rng, 40, 700)]
    wanted = theirs(PEERS[name], a, b)
    assert np.array_equal(getattr(metrikos, name)(a, b), wanted)
    assert np.array_equal(getattr(metrikos, name)(a, b[-51:], aligned=True), np.diag(wanted[:, -51:]))
    found = getattr(metrikos, f"{name}_matches")(a, metrikos.StringIndex(b), top_k=3)
    assert np.transpose(found).tolist() == listed(wanted, np.ones_like(wanted), 3)


@pytest.mark.parametrize("weight", [0, 0.2, 0.25, 0.6])
def test_the_prefix_weight_is_rapidfuzzs(rng, weight):
    a = words(rng, 60, letters="ab")
    wanted = theirs(distance.JaroWinkler, a, a, prefix_weight=weight)
    assert metrikos.jaro_winkler(a, prefix_weight=weight) == pytest.approx(wanted, abs=1e-15)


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


def test_two_long_lists_row_by_row(rng):
    a = words(rng, 500) * 50
    out = np.empty(25_000, "f")
    assert metrikos.jaro_winkler(a, a[::-1], aligned=True, out=out) is out
    assert out == pytest.approx(process.cpdist(a, a[::-1], scorer=distance.JaroWinkler.similarity), abs=1e-6)


def test_an_index_takes_letters_that_it_has_not_seen(rng):
    b = words(rng, 40_000, 20, "abcdef") + words(rng, 200, 9, [chr(0x4E00 + k) for k in range(900)])
    index = metrikos.StringIndex(b)
    for query in ("ab😀cd", b[-1], b[7]):
        assert np.array_equal(
            metrikos.jaro_matches(query, index, top_k=9), metrikos.jaro_matches(query, b, top_k=9)
        )
        assert np.array_equal(metrikos.levenshtein(query, index), theirs(distance.Levenshtein, [query], b)[0])


def test_keys_are_equal_as_python_has_them():
    names = ["a"] * 5
    for keys in ([1, 1.0, np.nan, None, 2], [("x", 1), ("x", 1), ("x", None), ("x", None), "x"]):
        assert np.transpose(metrikos.jaro_matches(names, block=keys)).tolist() == [[0, 1, 1]]
    for keys in (["", "", None], [("x", "")] * 3, [np.float32("nan")] * 3):
        assert len(metrikos.jaro_matches(names[:3], block=keys).i) == 0
    assert len(metrikos.jaro_matches("a", "a", block=[b"k"], block2=["k"]).i) == 1
    found = metrikos.jaro_matches(["a", "a"], names, block=np.array([3, 9]), block2=pd.Series(range(5)))
    assert np.transpose(found).tolist() == [[0, 3, 1]]


def test_folding_is_that_of_compute():
    names = ["STRASSE", "Straße", "E\u0301COLE", "école", "ΟΔΟΣ", "οδος", "İz", "ǅ", "ǆ"]
    Path("a.txt").write_text("\n".join(names))
    scores = metrikos.indel(names, fold=True)
    assert scores.tolist() == value("indel", "a.txt", "--fold") and scores[0, 1] == scores[2, 3] == 1
    assert np.array_equal(metrikos.indel(names, metrikos.StringIndex(names, fold=True)), scores)


def test_arrow_arrays_are_lists():
    items = ["ab", None, "", "日本"]
    arrays = [pa.array(items), pa.array(items, pa.large_string()), pa.array(items).dictionary_encode()]
    for array in (*arrays, pa.chunked_array([items[:1], items[1:]]), pd.Series(items, dtype="string[pyarrow]")):
        assert np.array_equal(metrikos.jaro(array), metrikos.jaro(items))


def test_the_worked_example_prints_what_it_says(capsys):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/duplicates.md").read_text(), re.S)
    code, printed, command = (text for _, text in blocks[:3])
    exec(code, {})
    assert capsys.readouterr().out == printed
    run(*command.split()[1:])
    assert len(pd.read_csv("candidates.csv")) == 3


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: metrikos.jaro(pd.DataFrame({"name": ["a"]})), "is a table"),
        (lambda: metrikos.jaro(["a"], pa.table({"name": ["a"]})), "is a table"),
        (lambda: metrikos.osa(["a"], ["a", "b"], aligned=True), "a has 1 strings and b has 2"),
        (lambda: metrikos.osa(["a"], aligned=True), "two lists"),
        (lambda: metrikos.osa(["a"], prefix_weight=0.1), "only Jaro-Winkler"),
        (lambda: metrikos.jaro_winkler(["a"], prefix_weight=-1), "from 0 to 1"),
        (lambda: metrikos.osa_matches(["a"], block=[1, 2]), "block has 2 keys, but a has 1"),
        (lambda: metrikos.osa_matches(["a"], ["b"], block=[1]), "keys for both"),
        (lambda: metrikos.osa_matches(["a"], ["b"], block=[1], block2=["1"]), "no two could be equal"),
        (lambda: metrikos.osa("a", np.nan), "b is float"),
        (lambda: metrikos.osa_matches(["a"], block=[[1]]), "a block's key"),
        (lambda: metrikos.osa(["a"], metrikos.StringIndex(["a"]), fold=True), "not folded"),
        (lambda: metrikos.osa(metrikos.StringIndex(["a"])), "goes second"),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call()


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
