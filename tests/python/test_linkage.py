"""Edit distances, an index, aligned lists and blocks in Python, against RapidFuzz."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from plain_matches import PEERS, listed, theirs, words
from rapidfuzz import distance, process

import metrikos
from support import ROOT, run, value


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


@pytest.mark.parametrize("name", PEERS)
def test_edits_are_counted_as_rapidfuzz_does(rng, name):
    a = words(rng, 3000, 14, "abcdefghijklmnoé日😀")
    scores, matches = getattr(metrikos, name), getattr(metrikos, name + "_matches")
    edits = process.cdist(a, a, scorer=PEERS[name].distance)
    i, j = np.nonzero(np.triu(edits <= 2, 1))
    order = np.lexsort((j, edits[i, j], i))
    assert np.array_equal(matches(a, max_edits=2, distance=True), np.array([i, j, edits[i, j]])[:, order])
    nearest = matches(a[:5], metrikos.StringIndex(a), top_k=3, distance=True)
    assert np.array_equal(nearest.j.reshape(5, 3), np.argsort(edits[:5], kind="stable")[:, :3])
    assert np.array_equal(scores(a[:9], a, "f", distance=True), edits[:9])
    assert np.array_equal(scores(a[1:], a[:-1], aligned=True, distance=True), np.diag(edits, 1))
    assert np.isnan(scores([None], ["a"], distance=True)).all()


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("count, longest", [(17_000, 9), (1000, 150)])
def test_the_first_of_the_equally_near_is_listed(rng, name, count, longest):
    a, b = words(rng, 40, longest), words(rng, count, longest)
    edits = process.cdist(a, b, scorer=PEERS[name].distance)
    found = getattr(metrikos, name + "_matches")(a, b, top_k=4, distance=True)
    assert np.array_equal(found.j.reshape(40, 4), np.argsort(edits, kind="stable")[:, :4])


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


def test_keys_of_several_columns():
    import pyarrow as pa

    columns = {"born": [1961, 1961, 1961, 1970, None, None], "ward": ["East", "West", "EAST", "East", "a", "a"]}
    names, frame = ["a"] * 6, pd.DataFrame(columns)
    rows = list(zip(*columns.values(), strict=True))
    for keys in (
        frame,
        frame.to_numpy(),
        pa.table(columns),
        columns,
        rows,
        (frame.born, frame.ward),
    ):
        assert len(metrikos.jaro_matches(names, block=keys).i) == 0
        assert np.transpose(metrikos.jaro_matches(names, block=keys, fold=True)).tolist() == [[0, 2, 1]]
    found = metrikos.jaro_matches(names, names, block=frame, block2=frame[["ward", "born"]])
    assert list(found.i) == list(found.j) == [0, 1, 2, 3]
    assert len(metrikos.jaro_matches(["a", "a"], block=[("ab", "c"), ("a", "bc")]).i) == 0
    with pytest.raises(ValueError, match="no two could be equal"):
        metrikos.jaro_matches(names, names, block=frame, block2=frame.ward)
    with pytest.warns(UserWarning, match="share no key"):
        metrikos.jaro_matches(["a", "a"], ["a"], block=["x", "y"], block2=["X"])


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
    code, printed, commands, table = (text for _, text in blocks)
    exec(code, {})
    assert capsys.readouterr().out == printed
    assert [run(*command.split()[1:]).stdout for command in commands.splitlines()][-1] == table


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: metrikos.jaro(pd.DataFrame({"name": ["a"]})), "is a table"),
        (lambda: metrikos.jaro(["a"], pa.table({"name": ["a"]})), "is a table"),
        (lambda: metrikos.osa(["a"], ["a", "b"], aligned=True), "a has 1 strings and b has 2"),
        (lambda: metrikos.osa(["a"], aligned=True), "two lists"),
        (lambda: metrikos.osa(["a"], prefix_weight=0.1), "only Jaro-Winkler"),
        (lambda: metrikos.jaro(["a"], distance=True), "have a distance"),
        (lambda: metrikos.jaro_matches(["a"], max_edits=1), "count edits"),
        (lambda: metrikos.osa_matches(["a"], max_edits=-1), "at least 0, not -1"),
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
