"""What the distribution functions take: SciPy's arguments, any layout, sparse matrices, pairs of rows, tables."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse, spatial, stats

import metrikos
from definitions import METRICS, arguments, exact


@pytest.fixture(params=metrikos.available_isas())
def isa(request):
    metrikos.use_isa(request.param)
    yield request.param
    metrikos.use_isa(metrikos.available_isas()[0])


@pytest.mark.parametrize("axis", [0, -1, (0, 1), (2, 0), (1, 2), (0, 1, 2), None])
@pytest.mark.parametrize("policy", ["omit", "propagate"])
@pytest.mark.filterwarnings("ignore:.*too small")
def test_entropy_takes_scipys_arguments(rng, axis, policy):
    p, q = rng.random((2, 5, 6, 7))
    p[1, 2, 1:5], q[3, 4, 5] = np.nan, np.nan
    for inputs in ([p], [p, q]):
        for keepdims in (False, True):
            options = {"axis": axis, "nan_policy": policy, "keepdims": keepdims}
            got, wanted = metrikos.entropy(*inputs, **options), stats.entropy(*inputs, **options)
            assert np.shape(got) == np.shape(wanted) and got == pytest.approx(wanted, rel=1e-10, nan_ok=True)


@pytest.mark.filterwarnings("ignore:.*too small")
def test_masked_elements_are_left_out_of_both_inputs(rng):
    p, q = np.ma.masked_less(rng.integers(0, 9, (6, 20)), 2), np.ma.masked_invalid(rng.random((6, 20)))
    p[2], q[4, 4] = np.ma.masked, np.ma.masked
    q.data[4, 4] = np.nan
    gappy = [x.astype(float).filled(np.nan) for x in (p, q)]
    wanted = stats.entropy(*gappy, axis=1, nan_policy="omit")
    wanted[2] = np.nan  # SciPy gives 0 for a slice with nothing left
    assert metrikos.entropy(p, q, axis=1) == pytest.approx(wanted, nan_ok=True)
    assert metrikos.entropy(*gappy, axis=1, nan_policy="omit") == pytest.approx(wanted, nan_ok=True)
    assert metrikos.entropy(np.ma.array([5, 9, 5], mask=[0, 1, 0]), base=2) == 1
    with pytest.raises(ValueError, match="pk has a NaN at index 0"):
        metrikos.entropy(np.ma.array([np.nan, 9, 5], mask=[0, 1, 0]))


LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda x: np.flip(np.flip(x).copy()),
    lambda x: np.repeat(x, 2, -1)[..., ::2],
    lambda x: np.moveaxis(np.moveaxis(x, 0, -1).copy(), -1, 0),
]


@pytest.mark.parametrize("shape", [(70, 9), (40, 130), (3, 2500), (2100, 37), (4, 33, 5), (3, 4, 2, 5)])
def test_any_type_and_layout_gives_the_value_of_plain_doubles(rng, isa, shape):
    p, q = rng.integers(1, 100, (2, *shape))
    for dtype in ("f8", "f4", "f2", "i8", "i4", "u2", "i1"):
        first, second = (LAYOUTS[k] for k in rng.integers(len(LAYOUTS), size=2))
        for x, y in (
            (first(p.astype(dtype)), second(q.astype(dtype))),
            (p.astype(dtype, order="F"), q.astype(dtype, order="F")),
        ):
            for axis in (*range(len(shape)), None):
                tolerance = 1e-5 if dtype in ("f4", "f2") else 1e-10
                assert metrikos.kl(x, y, axis=axis) == pytest.approx(
                    stats.entropy(p, q, axis=axis), rel=tolerance, abs=1e-15
                ), (dtype, axis)


def test_a_vector_has_the_same_bits_by_its_short_path(rng):
    for dtype in ("float64", "float32", "int64", ">f8"):
        for size in (1000, 20_000):
            p, q = rng.uniform(1, 100, (2, size)).astype(dtype)
            p.flags.writeable = False
            got = metrikos.kl(p, q, base=2)
            assert type(got) is np.float64 and got == metrikos.kl(p, q, base=2, keepdims=True)[0]


def test_an_option_that_changes_in_place_is_read_again():
    class Base:
        value = 2.0

        def __float__(self):
            return self.value

    base = Base()
    assert metrikos.entropy(np.ones(4), base=base) == 2
    base.value = 4.0
    assert metrikos.entropy(np.ones(4), base=base) == metrikos.entropy(np.ones(4), base=np.array(4)) == 1


def test_a_flaw_is_named_at_its_index_in_any_layout():
    p = np.ones((5, 6, 7))
    p[3, 1, 4] = p[4, 0, 0] = -1
    for layout in LAYOUTS:
        for axis in (0, 1, 2, None, (0, 2)):
            with pytest.raises(
                ValueError, match=r"index \(3, 1, 4\)" if axis != (0, 2) else r"index \((3, 1, 4|4, 0, 0)\)"
            ):
                metrikos.entropy(layout(p), axis=axis)


def test_counts_and_a_reference_row_are_not_copied(rng):
    counts, row = rng.integers(1, 9, (1000, 1000), dtype="i2"), rng.random(1000)
    metrikos.kl(counts, row, axis=1)
    tracemalloc.start()
    metrikos.kl(counts.T, row, axis=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


@pytest.mark.parametrize("name", METRICS)
def test_a_sparse_matrix_is_its_dense_twin(rng, isa, name):
    p, q = (rng.poisson(1, (2, 40, 400)) * (rng.random((2, 40, 400)) < rng.random((40, 1)))).astype(float)
    p[7] = 0
    function = getattr(metrikos, name)
    for axis, reference in ((1, q.sum(0)), (0, q.sum(1, keepdims=True)), (None, q.sum(0))):
        for x, y in [
            (sparse.csr_array(p), sparse.csc_matrix(q)),
            (sparse.csc_array(p), reference),
            (sparse.coo_array(p), q),
            (reference, sparse.csr_array(q)),
        ]:
            if name == "entropy" and not sparse.issparse(x):
                continue
            dense = [z.toarray() if sparse.issparse(z) else z for z in (x, y)]
            wanted = function(*arguments(name, *dense), axis=axis, empty="nan")
            assert function(*arguments(name, x, y), axis=axis, empty="nan") == pytest.approx(
                wanted, rel=2e-10, nan_ok=True
            )


def test_sparse_duplicates_add_up_and_flaws_are_named():
    matrix = sparse.csr_array(([1.0, 2, 1, 7], [3, 0, 3, 1], [0, 3, 4, 4]), (3, 10**9))
    assert metrikos.entropy(matrix[:2], axis=1, base=2) == pytest.approx([1, 0])
    with pytest.raises(ValueError, match=r"pk is all zero in the slice \(2, :\)"):
        metrikos.entropy(matrix, axis=1)
    matrix.data[3] = np.nan
    with pytest.raises(ValueError, match=r"pk has a NaN at index \(1, 1\)"):
        metrikos.entropy(matrix, axis=None)
    with pytest.raises(ValueError, match="cannot hold logarithms"):
        metrikos.entropy(matrix, axis=1, log=True)


@pytest.mark.parametrize("name", METRICS[1:])
@pytest.mark.parametrize("length", [7, 210])
def test_each_pair_of_rows_has_its_own_value(rng, isa, name, length):
    a, b = rng.random((35, length)) ** 4, rng.random((18, length))
    a[1], a[2], a[3, :3], b[4, :2], b[5] = b[0], b[0] * (1 + 1e-7 * a[2]), 0, 0, 0
    for order in {"alpha": [0.3, -3], "renyi": [0.3, 2]}.get(name, [None]):
        wanted = getattr(metrikos, name)(*arguments(name, a[:, None], b, order), axis=2, empty="nan")
        assert metrikos.pairwise(name, a, b, alpha=order, empty="nan") == pytest.approx(
            wanted, rel=2e-10, abs=0, nan_ok=True
        )


def test_pairwise_js_is_scipys_and_bad_rows_are_named(rng):
    a = rng.random((40, 25))
    assert metrikos.pairwise("js", a) == pytest.approx(
        spatial.distance.cdist(a, a, "jensenshannon") ** 2, rel=1e-10, abs=1e-16
    )
    assert metrikos.pairwise("kl", a[:0], a).shape == (0, 40) and metrikos.pairwise("kl", a, a[:0]).shape == (
        40,
        0,
    )
    with pytest.raises(ValueError, match="no pairwise form"):
        metrikos.pairwise("entropy", a)
    with pytest.raises(ValueError, match=r"b has a negative weight at index \(0, 0\)"):
        metrikos.pairwise("js", a, -a)


def test_mutual_information_is_the_divergence_from_independence(rng, isa):
    nearly = np.outer(rng.random(9), rng.random(7)) * (1 + 1e-6 * rng.random((9, 7)))
    gaps = rng.poisson(0.5, (110, 90)) * (rng.random((110, 1)) < 0.8)
    for table, tolerance in ((nearly, 1e-6), (gaps, 1e-10), (np.float32(gaps.T), 1e-10)):
        wide = table.astype(float)
        wanted = exact("kl", wide.ravel(), np.outer(wide.sum(1), wide.sum(0)).ravel(), digits=40)
        for form in (
            table,
            np.asfortranarray(table),
            sparse.csc_array(table),
            wide * 2.0**-900,
            wide * 2.0**900,
        ):
            assert metrikos.mutual_information(form) == pytest.approx(wanted, rel=tolerance, abs=0)
    assert metrikos.mutual_information(np.outer([1, 2, 4], [3, 5])) == 0
    assert metrikos.mutual_information(np.eye(2), base=2) == pytest.approx(1, rel=1e-15)
    with pytest.raises(ValueError, match=r"table has a negative weight at index \(1, 0\)"):
        metrikos.mutual_information([[1, 2], [-1, 3]])


def test_a_sparse_row_broadcasts_and_keeps_the_little_that_it_lacks():
    rows = np.array([[1.0, 2, 0], [3, 1, 1]])
    both = sparse.csr_array(rows)
    assert metrikos.js(both, both[[0]], axis=1) == pytest.approx(metrikos.js(rows, rows[0], axis=1), rel=1e-10)
    p, q = [0.3, 0.7e-17, 0], [0.3, 0.7e-17, 1e-34]
    got = metrikos.hellinger(sparse.csr_array([p]), q, axis=1)
    assert got == pytest.approx([exact("hellinger", p, q)], rel=1e-6, abs=0)


def test_a_slice_of_nothing_but_nan_gives_nan_in_any_form():
    rows, omit = sparse.csr_array([[np.nan, np.nan], [1, 1]]), {"axis": 1, "nan_policy": "omit"}
    for q in ([1, 2], sparse.csr_array([[1, 2], [1, 2]])):
        assert metrikos.js(rows, q, **omit) == pytest.approx([np.nan, metrikos.js([1, 1], [1, 2])], nan_ok=True)
    assert np.isnan(metrikos.entropy(np.ma.array([[1, np.nan]], mask=[[1, 0]]), **omit))
    with pytest.raises(ValueError, match="without the NaNs, row 0 of a or row 1 of a is all zero"):
        metrikos.pairwise("js", [[1, 0], [np.nan, 1]], nan_policy="omit")


def test_a_sparse_matrix_that_cannot_be_taken_says_why():
    wide = sparse.csr_array(([1.0], [5], [0, 1]), shape=(1, 2**44))
    with pytest.raises(ValueError, match="a sum for each row and column of table"):
        metrikos.mutual_information(wide)
    with pytest.raises(ValueError, match="pk is sparse"):
        metrikos.normalize(wide)


@pytest.mark.parametrize("flag", ["log", "normalize"])
def test_a_flag_for_each_input_is_refused(flag):
    with pytest.raises(TypeError, match=f"{flag} must be True or False"):
        metrikos.kl(np.ones(2), np.ones(2), **{flag: (False, True)})


def test_a_unit_is_cancelled_converted_or_refused():
    units = pytest.importorskip("astropy.units")
    p, q = np.array([20.0, 80.0]), np.array([0.5, 0.5])
    assert metrikos.kl(p * units.Jy, q * units.km) == metrikos.kl(p, q)
    assert metrikos.kl(p * units.percent, q, normalize=False) == pytest.approx(stats.entropy(p, q))
    for options in ({"normalize": False}, {"log": True}):
        with pytest.raises(ValueError, match="a is in Jy"):
            metrikos.pairwise("kl", [p] * units.Jy, **options)
    for unit in (units.mag, units.ABmag):
        with pytest.raises(ValueError, match="a logarithmic unit"):
            metrikos.entropy(p * unit)
