"""Pairs of rows: each way that their sums can take, their outputs, and the nearest rows."""

import numpy as np
import pytest
from scipy import sparse, special

import metrikos
from definitions import arguments

ORDERS = [("kl", None), ("cross_entropy", None), ("js", None), ("hellinger", None)]
ORDERS += [("renyi", 0.3), ("renyi", 2), ("alpha", 0.3), ("alpha", 3)]


@pytest.fixture(params=metrikos.available_isas())
def isa(request):
    metrikos.use_isa(request.param)
    yield request.param
    metrikos.use_isa(metrikos.available_isas()[0])


def mixed_rows(rng, each, length):
    """Flat, peaked, similar, equal, smoothed one-hot and gappy rows, which take different sums, side by side."""
    shape, base = (each, length), rng.random(length) + 0.01
    kinds = [
        rng.exponential(size=shape),
        1 + rng.random(shape) / 20,
        special.softmax(rng.normal(0, 3, shape), 1),
        special.softmax(rng.normal(0, 12, shape), 1),
        base * np.exp(rng.normal(size=shape) * np.logspace(-0.5, -5, each)[:, None]),
        np.eye(length)[rng.integers(3, size=each)] + 1e-4,
        rng.poisson(0.3, shape) + np.eye(length)[rng.integers(length, size=each)],
        np.eye(length)[rng.integers(3, size=each)],
    ]
    return rng.permutation(np.vstack(kinds))


def one_by_one(name, order, a, b, **options):
    return getattr(metrikos, name)(
        *arguments(name, a[:, None].astype(float), b.astype(float), order), axis=2, **options
    )


def assert_close(got, wanted, tolerance, apart=1):
    """The contract allows more for nearly equal rows. `apart` is the sum of (sqrt p - sqrt q)^2."""
    finite = np.isfinite(wanted)
    assert np.array_equal(got[~finite], wanted[~finite], equal_nan=True)
    allowed = np.where(np.less(apart, 1e-4), max(tolerance, 1e-6), tolerance) * np.abs(wanted)
    assert np.all(np.abs(got[finite] - wanted[finite]) <= allowed[finite])


@pytest.mark.parametrize("dtype, tolerance", [("d", 2e-10), ("f", 1e-5)])
@pytest.mark.parametrize("each, length", [(9, 37), (3, 300)])
def test_every_kind_of_row_keeps_the_contract(rng, isa, dtype, tolerance, each, length):
    a = mixed_rows(rng, each, length).astype(dtype)
    apart = 2 * one_by_one("hellinger", None, a, a) ** 2
    for name, order in ORDERS:
        assert_close(metrikos.pairwise(name, a, alpha=order), one_by_one(name, order, a, a), tolerance, apart)


@pytest.mark.parametrize("name", ["kl", "js"])
def test_the_roundings_of_long_rows_that_repeat_do_not_add_up(isa, name):
    pattern = np.column_stack([np.ones(16), np.linspace(1, 3, 16)])
    repeats = 600 if isa == "simt" else 25_000
    assert_close(
        metrikos.pairwise(name, np.tile(pattern, repeats)), one_by_one(name, None, pattern, pattern), 1e-10
    )


@pytest.mark.parametrize("form", ["dense", "f32", "sparse", "logs"])
def test_weights_as_given(rng, isa, form):
    a = mixed_rows(rng, 3, 37)
    a[::3] /= a[::3].sum(1, keepdims=True)
    a[1::6] *= np.array([[1e-30], [1e-5], [1e7], [1e30]])
    if form == "f32":
        a = a.astype("f")
    if form == "logs":
        a = np.log(a, where=a > 0, out=np.full_like(a, -np.inf))
    stored = sparse.csr_array(np.pad(a, [(0, 0), (0, 400)])) if form == "sparse" else a
    options = {"normalize": False, "log": form == "logs"}
    for name, order in ORDERS:
        wanted = one_by_one(name, order, a, a[:17], **options)
        got = metrikos.pairwise(name, stored, stored[:17], alpha=order, **options)
        assert got == pytest.approx(wanted, rel=1e-5 if form == "f32" else 1e-8, abs=1e-14), (name, order)


@pytest.mark.parametrize("dtype", ["d", "f"])
def test_a_value_depends_on_its_two_rows_alone(rng, isa, dtype):
    a = mixed_rows(rng, 14, 70).astype(dtype)
    rows, columns = rng.permutation(len(a))[:23], rng.permutation(len(a))[:67]
    threads = metrikos.get_num_threads()
    for name, order in [("kl", None), ("js", None), ("renyi", 0.3)]:
        whole = metrikos.pairwise(name, a, alpha=order)
        part = metrikos.pairwise(name, np.asfortranarray(a[rows]), a[columns], alpha=order)
        assert np.array_equal(part, whole[np.ix_(rows, columns)])
        metrikos.set_num_threads(1 if threads > 1 else 2)
        try:
            assert np.array_equal(metrikos.pairwise(name, a, alpha=order), whole)
        finally:
            metrikos.set_num_threads(threads)


def test_logits_and_nans_are_paired(rng, isa):
    logits = rng.normal(0, 4, (20, 45)).astype("f")
    logits[3, 5], logits[4, :9], logits[6, 2] = -np.inf, -900, np.nan
    for policy in ("omit", "propagate"):
        options = {"log": True, "nan_policy": policy}
        assert_close(
            metrikos.pairwise("kl", logits, **options), one_by_one("kl", None, logits, logits, **options), 1e-5
        )
    logits[7], logits[7, 2] = -np.inf, 0
    with pytest.raises(ValueError, match="without the NaNs, row 6 of a or row 7 of a is all zero"):
        metrikos.pairwise("kl", logits, log=True, nan_policy="omit")


@pytest.mark.parametrize(
    "bad, log, flaw",
    [
        (-1e-9, False, "a negative"),
        (np.inf, False, "an infinite"),
        (np.nan, False, "a NaN"),
        (np.nan, True, "a NaN"),
        (np.inf, True, "an infinite"),
    ],
)
def test_a_bad_weight_among_many_rows_is_named(rng, isa, bad, log, flaw):
    good = rng.random((20, 37))
    spoiled, empty = good.copy(), good.copy()
    spoiled[19, 36], empty[5] = bad, -np.inf if log else 0
    for rows, message in (
        (spoiled, rf"has {flaw}.* \(19, 36\)"),
        (empty, r"is all zero in the slice \(5, :\)"),
    ):
        for name, inputs in (("a", (rows, good)), ("b", (good, rows))):
            with pytest.raises(ValueError, match=f"{name} {message}"):
                metrikos.pairwise("hellinger", *inputs, log=log)
    with pytest.raises(ValueError, match="is empty"):
        metrikos.pairwise("kl", good[:, :0], log=log)
    with pytest.raises(ValueError, match="cannot hold logarithms"):
        metrikos.pairwise("kl", good, sparse.csr_array(good), log=True)


@pytest.mark.parametrize("width", [12, 700])
def test_sparse_rows_give_what_their_dense_twins_do(rng, isa, width):
    dense = np.zeros((20, width))
    dense[:, rng.permutation(width)[:9]] = rng.poisson(0.8, (20, 9)) + np.eye(9)[rng.integers(9, size=20)]
    dense[1], dense[2] = dense[0], 0
    stored, full = sparse.csr_array(dense), rng.random((3, width))
    stored.data[-1] = dense[-1, stored.indices[-1]] = 0
    for name, order in ORDERS:
        for a, b in [(stored, stored.tocsc()), (stored, full), (full, stored), (dense, stored)]:
            twins = (dense if sparse.issparse(x) else x for x in (a, b))
            got = metrikos.pairwise(name, a, b, alpha=order, empty="nan")
            assert_close(got, one_by_one(name, order, *twins, empty="nan"), 2e-10)
    as_given = {"normalize": False, "empty": "nan"}
    assert_close(
        metrikos.pairwise("js", stored, **as_given), one_by_one("js", None, dense, dense, **as_given), 2e-10
    )


def test_sparse_rows_too_wide_to_be_dense():
    rows = sparse.csr_array(([1.0, 1, 2, 5], [3, 2**43, 3, 9], [0, 2, 3, 4]), shape=(3, 2**44))
    assert metrikos.pairwise("kl", rows, base=2) == pytest.approx(
        np.array([[0, np.inf, np.inf], [1, 0, np.inf], [np.inf, np.inf, 0]])
    )
    assert metrikos.nearest("js", rows, top_k=1).j.tolist() == [1, 0, 0]
    rows.data[3] = -1
    with pytest.raises(ValueError, match=r"a has a negative weight at index \(2, 9\)"):
        metrikos.pairwise("kl", rows)


def test_the_matrix_goes_to_out_in_either_dtype(rng):
    a = rng.random((30, 30))
    wanted = metrikos.pairwise("kl", a)
    single = metrikos.pairwise("kl", a, dtype="float32")
    assert single.dtype == np.float32 and np.array_equal(single, wanted.astype("f"))
    for dtype in "fd":
        out = np.empty((30, 30), dtype)
        assert metrikos.pairwise("kl", a, out=out) is out and np.array_equal(out, wanted.astype(dtype))
    for options, message in [
        ({"dtype": int}, "dtype must be float32 or float64"),
        ({"out": np.empty((30, 29))}, "must be 30 x 30"),
        ({"out": np.empty((30, 30)), "dtype": "f"}, "but out holds float64"),
        ({"out": a}, "must not share memory"),
    ]:
        with pytest.raises(ValueError, match=message):
            metrikos.pairwise("kl", a, **options)


@pytest.mark.parametrize("top_k", [1, 5, 1000])
def test_the_nearest_rows_are_the_start_of_a_stable_sort(rng, isa, top_k):
    a = mixed_rows(rng, 4, 9)
    a[0], a[17] = 0, 0
    for b in (a[3:], None):
        matrix = metrikos.pairwise("kl", a, b, empty="nan")
        order = np.argsort(matrix, 1, kind="stable")
        if b is None:
            order = order[order != np.arange(len(a))[:, None]].reshape(len(a), -1)
        i, j, value = metrikos.nearest("kl", a, b, top_k=top_k, empty="nan")
        assert np.array_equal(j, order[:, :top_k].ravel())
        assert np.array_equal(i, np.arange(len(a)).repeat(len(j) // len(a)))
        assert np.array_equal(value, matrix[i, j], equal_nan=True)


def test_nearest_rows_of_several_batches_and_of_none(rng):
    a = rng.random((2200, 4))
    matrix = metrikos.pairwise("hellinger", a)
    assert np.array_equal(metrikos.pairwise("hellinger", a, dtype="f"), matrix.astype("f"))
    np.fill_diagonal(matrix, np.inf)
    assert np.array_equal(metrikos.nearest("hellinger", a, top_k=1).j, matrix.argmin(1))
    for inputs in ([a[:1]], [a[:0], a], [a, a[:0]]):
        assert metrikos.nearest("kl", *inputs, top_k=3).i.shape == (0,)
    with pytest.raises(ValueError, match="top_k must be at least 1"):
        metrikos.nearest("kl", a, top_k=0)
    with pytest.raises(TypeError, match="top_k must be an integer"):
        metrikos.nearest("kl", a, top_k=1.5)
