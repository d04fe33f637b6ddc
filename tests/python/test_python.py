import multiprocessing
import pickle
import pydoc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from rapidfuzz import distance, process
from scipy import spatial, stats

import metrikos
from support import ROOT, error, run, write_h5


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_entropy_is_scipys(rng, axis):
    p, q = rng.random((2, 5, 60, 7))
    assert metrikos.entropy(p, base=2, axis=axis) == pytest.approx(
        stats.entropy(p, base=2, axis=axis), rel=1e-12
    )
    assert metrikos.entropy(p, q, axis=axis) == pytest.approx(stats.entropy(p, q, axis=axis), rel=1e-10)
    assert metrikos.js(p, q, axis=axis) == pytest.approx(
        spatial.distance.jensenshannon(p, q, axis=axis) ** 2, rel=1e-10
    )


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.int16,
        np.asfortranarray,
        pd.DataFrame,
        lambda x: x.astype(">f8"),
        lambda x: np.repeat(x, 2, 1)[:, ::2],
    ],
)
def test_any_array_like_is_taken(convert):
    counts = np.arange(1.0, 13).reshape(4, 3)
    assert metrikos.entropy(convert(counts)) == pytest.approx(stats.entropy(counts), rel=1e-12)
    assert list(metrikos.pair_counts(convert(counts), [0, 6, 11, 16])) == [3, 2, 1]


def test_conventions_and_normalisation():
    assert metrikos.hellinger([1, 0], [0, 1], convention="entropy-gpu") == 2
    assert metrikos.entropy([0.5, 0.25], base=2, normalize=False) == pytest.approx(1)
    assert list(metrikos.normalize([1e308, 1e308, 0])) == [0.5, 0.5, 0]
    assert metrikos.alpha([1, 3], [2, 1], 1) == metrikos.kl([2, 1], [1, 3])
    assert np.isnan(metrikos.entropy([[0, 1], [0, 1]], empty="nan")[0])


def test_errors_are_the_command_lines_with_pythons_names():
    write_h5("a.h5", p=[1.0, -2.0])
    with pytest.raises(ValueError) as raised:
        metrikos.entropy([1, -2])
    assert error("compute", "entropy", "a.h5:/p").endswith(str(raised.value).replace("pk", "a.h5:/p"))


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: metrikos.kl([1, 2], [1, 2, 3]), "pk is 2 but qk is 3"),
        (lambda: metrikos.kl([1, 2], [1, -2]), "qk has a negative weight at index 1"),
        (lambda: metrikos.normalize([1, np.nan]), "pk has a NaN"),
        (lambda: metrikos.entropy([1, 2], nan_policy="skip"), "nan_policy must be"),
        (lambda: metrikos.entropy(np.ones((2, 2)), axis=(0, -2)), "each once"),
        (lambda: metrikos.entropy([1, np.inf], log=True), "infinite weight at index 1"),
        (lambda: metrikos.entropy([-np.inf] * 2, log=True), "all zero"),
        (lambda: metrikos.set_num_threads(0), "n must be"),
        (lambda: metrikos.entropy([[0, 1], [0, 1]]), "empty='nan'"),
        (lambda: metrikos.entropy(["a"]), "pk holds .* not real numbers"),
        (lambda: metrikos.jaro(["a", 3]), "index 1"),
        (lambda: metrikos.jaro_matches(["a"], min_score=90), "from 0 to 1"),
        (lambda: metrikos.pair_counts(np.ones((3, 5)), [0, 1]), "N x 3"),
        (lambda: metrikos.pair_counts([[0, 0, np.nan]], [0, 1]), "NaN"),
    ],
)
def test_bad_input_raises_value_error(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_any_thread_and_a_forked_child_may_call(rng):
    p = rng.random(100_000)
    wanted = metrikos.entropy(p)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(metrikos.entropy, [p] * 16)) == {wanted}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(metrikos.entropy, [p]).get(60) == wanted


@pytest.mark.parametrize("name, theirs", [("jaro", distance.Jaro), ("jaro_winkler", distance.JaroWinkler)])
def test_scores_are_rapidfuzzs(rng, name, theirs):
    ours = getattr(metrikos, name)
    words = [
        "".join(rng.choice(list("abcé字😀"), size))
        for size in [*rng.integers(0, 12, 300), 64, 65, 200, 10_000, 9000]
    ]
    wanted = np.array([[theirs.similarity(a, b) for b in words] for a in words])
    assert np.abs(ours(words) - wanted).max() <= 1e-15
    single = process.cdist(words[:50], words[:300], scorer=theirs.similarity)
    assert np.abs(ours(words[:50], words[:300], dtype=np.float32) - single).max() <= 1e-6


def test_single_missing_and_no_strings():
    assert metrikos.jaro_winkler("MARTHA", "MARHTA") == pytest.approx(0.9611111111111111)
    assert list(metrikos.jaro("ab", pd.Series(["ab", None, ""]))) == [1, 0, 0]
    assert metrikos.jaro([], ["a"]).shape == (0, 1) and metrikos.jaro(["a"], []).shape == (1, 0)
    assert len(metrikos.jaro_matches(["a"], [], top_k=1).i) == 0
    found = metrikos.jaro_matches(["ab", "ab", None, "ab"], top_k=1)
    assert (list(found.i), list(found.j)) == ([0, 1, 3], [1, 0, 0])


@pytest.mark.parametrize("norm, p", [("l2", 2), ("l1", 1), ("max", np.inf)])
def test_pair_counts_are_scipys(rng, norm, p):
    box, edges = np.array([8, 10, 16]), np.linspace(0.1, 3, 30)
    a, b = rng.random((2, 3000, 3)) * box
    trees = [spatial.cKDTree(points, boxsize=box) for points in (a, b)]
    assert list(metrikos.pair_counts(a, edges, b, box, norm=norm)) == list(
        np.diff(trees[0].count_neighbors(trees[1], edges, p))
    )
    assert list(metrikos.pair_counts(a[:0], edges, norm=norm)) == [0] * 29


def test_points_in_f32_are_counted_in_f64_unless_asked():
    """The square of the pair's distance is about 1 - 2^-27, which f32 rounds to 1."""
    points = np.array([[0, 0, 0], [1 - 2**-24, 15**0.5 * 2**-13.5, 0]], "f")
    assert list(metrikos.pair_counts(points, [0, 1, 2])) == [1, 0]
    assert list(metrikos.pair_counts(points, [0, 1, 2], precision="f32")) == [0, 1]
    with pytest.raises(ValueError, match="f32 or f64"):
        metrikos.pair_counts(points, [0, 1], precision="half")


def test_a_row_of_a_table_needs_no_python(monkeypatch):
    """Takes names out of the package's own list, as if their rows were new."""
    p, q, words = [[1, 2], [3, 5]], [[2, 1], [1, 1]], ["MARTHA", "MARHTA"]
    for name, arguments, options in [
        ("entropy", [p], {"base": 2}),
        ("cross_entropy", [p, q, 2, 1], {}),
        ("hellinger", [p, q, 1], {"normalize": False}),
        ("renyi", [p, q, 0.3], {"axis": None}),
        ("jaro_winkler", [words], {"dtype": "float32"}),
        ("jaro_winkler_matches", [words], {"top_k": 1}),
    ]:
        wanted = getattr(metrikos, name)(*arguments, **options)
        monkeypatch.setattr(metrikos, "__all__", [each for each in metrikos.__all__ if each != name])
        monkeypatch.delitem(vars(metrikos), name)
        offered = getattr(metrikos, name)
        assert name in dir(metrikos) and pickle.loads(pickle.dumps(offered)) is offered
        assert np.array_equal(offered(*arguments, **options), wanted)
    with pytest.raises(TypeError, match="base"):
        metrikos.hellinger(p, q, base=2)
    assert not hasattr(metrikos, "no_such_metric")


def test_help_shows_plain_signatures_and_the_version():
    for name in metrikos.__all__:
        assert "numpy._typing" not in pydoc.render_doc(getattr(metrikos, name)), name
    assert "entropy(pk, qk=None, base=None, axis=0, *," in pydoc.plain(pydoc.render_doc(metrikos.entropy))
    assert metrikos.__version__ in run("--version").stdout
    assert f'version = "{metrikos.__version__}"' in (ROOT / "pyproject.toml").read_text()
