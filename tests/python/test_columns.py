"""Arrow and pandas columns, which are read in place, and an index that is pickled."""

import gc
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from plain_matches import words
from rapidfuzz import distance, process

import metrikos

SCORERS = {
    "jaro_winkler": distance.JaroWinkler,
    "levenshtein": distance.Levenshtein,
    "indel": distance.Indel,
    "osa": distance.OSA,
}
TYPES = [pa.string(), pa.large_string(), pa.string_view()]


def pairs(rng):
    """Near copies and strangers. The letters of each alphabet share their first or last bytes."""
    a, b = [], []
    for letters in ("ab\0", "aéèũ", "a京亭乬", "😀😁🐀b"):
        for longest in (5, 20, 70, 300):
            own = [
                "",
                *(
                    text.replace("?", "\0")
                    for text in words(rng, 40, longest, list(letters.replace("\0", "?")))
                ),
            ]
            cuts = rng.integers(0, longest, len(own))
            a += own * 2
            b += own[::-1] + [x[:k] + letters[k % 3] + x[k + k % 2 :] for x, k in zip(own, cuts, strict=True)]
    return [[None if rng.random() < 0.05 else text for text in own] for own in (a, b)]


def in_pieces(items, kind, cuts):
    """Chunks that are slices, with an empty one among them."""
    whole = pa.array(["padding", None, "that is longer than a view", *items, "x"], kind)[3:-1]
    return pa.chunked_array(
        [whole[begin:end] for begin, end in zip([0, *cuts], [*cuts, len(items)], strict=True)]
    )


@pytest.mark.parametrize("name", SCORERS)
def test_aligned_columns_score_as_rapidfuzz_does(rng, name):
    a, b = pairs(rng)
    present = np.array([None not in pair for pair in zip(a, b, strict=True)])
    texts = [[text or "" for text in own] for own in (a, b)]
    wanted = present * process.cpdist(*texts, scorer=SCORERS[name].normalized_similarity, dtype="d")
    score = getattr(metrikos, name)
    for first, second in zip(TYPES, TYPES[1:] + TYPES[:1], strict=True):
        x, y = in_pieces(a, first, [0, 7, 7, 900]), in_pieces(b, second, [301])
        assert score(x, y, aligned=True) == pytest.approx(wanted, abs=1e-15)
        assert np.array_equal(score(x, y, aligned=True), score(a, b, aligned=True))
        assert np.array_equal(score(x, b, "f", aligned=True), score(x, y, "f", aligned=True))
    if name != "jaro_winkler":
        edits = np.where(present, process.cpdist(*texts, scorer=SCORERS[name].distance), np.nan)
        assert np.array_equal(score(x, y, aligned=True, distance=True), edits, equal_nan=True)


def test_aligned_columns_are_folded():
    a, b = (
        pa.array(["STRASSE", "E\u0301cole", "Long Name", "AB"]),
        pa.array(["Straße", "ÉCOLE", "lONG nAME", "ac"]),
    )
    assert metrikos.levenshtein(a, b, aligned=True, fold=True).tolist() == [1, 1, 1, 0.5]


@pytest.mark.parametrize(
    "dtype", [object, "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string()), "category"]
)
def test_each_kind_of_pandas_column(dtype):
    column = pd.Series(["x", "abcd", None, "日本"], dtype=dtype)[1:]
    for given in (column, column.array, pd.Index(column)):
        assert metrikos.osa(given, given[::-1], aligned=True).tolist() == [0, 0, 0]
        assert metrikos.osa(given, ["abdc", "日"]).tolist() == [[0.75, 0], [0, 0], [0, 0.5]]


def test_columns_without_strings():
    for empty in (pa.array([], pa.string()), pa.chunked_array([], pa.string_view())):
        assert metrikos.jaro(empty, empty, aligned=True).shape == (0,)
    assert metrikos.jaro(pa.nulls(1), pa.nulls(1, pa.string()), aligned=True).tolist() == [0]
    with pytest.raises(ValueError, match="a holds int at index 0"):
        metrikos.jaro(pa.array([1]), pa.array(["1"]), aligned=True)


@pytest.mark.parametrize("bad", [b"\xff", b"\xc3", b"\xa9", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"])
def test_the_first_bad_string_is_named(bad):
    column = pa.array([b"fine"] * 20_000 + [b"ab" + bad] * 20_000).view(pa.string())
    for score in (metrikos.jaro, metrikos.levenshtein):
        with pytest.raises(ValueError, match="a: the string at index 20000 is not UTF-8 at byte 2"):
            score(column, column, aligned=True)


@pytest.mark.parametrize("letter", "aé")
def test_the_limit_of_length_holds(letter):
    longest, longer = (pa.array([letter * length]) for length in (100_000, 100_001))
    assert metrikos.osa(longest, longest, aligned=True).tolist() == [1]
    with pytest.raises(ValueError, match="b: the string at index 0 has 100001 code points"):
        metrikos.osa(longest, longer, aligned=True)


def test_a_column_is_kept_alive_and_then_released():
    gc.collect()
    before = pa.total_allocated_bytes()
    for make in (pa.array, lambda items: pa.chunked_array([items])):
        index = metrikos.StringIndex(make(["a name"] * 1000))
        assert pa.total_allocated_bytes() > before
        del index
        assert pa.total_allocated_bytes() == before


@pytest.mark.parametrize("make", [list, pa.array])
def test_an_index_is_pickled_as_it_was_made(make):
    names = ["Straße", None, "", "MARTHA"]
    given = make(names)
    index = metrikos.StringIndex(given, fold=True)
    if make is list:
        given.clear()
    copy = pickle.loads(pickle.dumps(index))
    assert copy.__getstate__() == {"strings": names, "fold": True} and len(copy) == 4
    assert metrikos.indel("STRASSE", copy).tolist() == metrikos.indel("STRASSE", names, fold=True).tolist()
    assert b"metrikos._" not in pickle.dumps(index)


def test_a_stored_pickle_opens():
    stored = b"\x80\x02cmetrikos\nStringIndex\n)\x81}(Vstrings\n](VAB\nNeVfold\n\x88ub."
    assert metrikos.osa("ab", pickle.loads(stored)).tolist() == [1, 0]
