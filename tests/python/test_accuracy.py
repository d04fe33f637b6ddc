"""The accuracy contract on hard inputs, against mpmath, on every instruction set."""

import itertools

import numpy as np
import pytest

import metrikos
from definitions import METRICS, arguments, exact

RNG = np.random.default_rng(2)
BASE = RNG.random(40) + 0.1
HARD = {
    "nearly equal": (BASE, BASE * (1 + 1e-7 * RNG.standard_normal(40))),
    "one ulp apart": (BASE, np.nextafter(BASE, 2)),
    "equal": (BASE, BASE),
    "subnormal": ([1, 5e-324, 1e-310], [1e-320, 1, 1]),
    "ratio overflows": ([1e300, 1, 1], [1e-300, 1, 2]),
    "sum overflows": ([1e308, 1.5e308, 1e308], [1.7e308, 1e308, 3e307]),
    "one dominant weight": ([1, 1e-13, 1e-14], [1, 3e-13, 1e-15]),
    "zeros": ([0, 3, 0, 1], [0, 1, 2, 1]),
    "equal but for scale": (np.full(40, 0.1), np.full(40, 0.3)),
    "equal counts but for scale": (np.arange(40), 3 * np.arange(40)),
    "confident and agreeing": ([0.7, 1e-100, 3e-101], [0.3, 2e-100, 1e-102]),
    "confident and differing": ([1, 1e-30, 1e-9], [1e-40, 1, 1e-12]),
    "one-hot": ([0, 5, 0], [0, 2, 0]),
    "disjoint": ([0, 5, 0], [1, 0, 3]),
    "no support": ([1, 5, 1e-200], [1, 2, 0]),
    "f32 confident": (np.float32([1, 1e-20, 1e-42]), np.float32([3, 1e-19, 1e-44])),
    "f32 large counts": (np.float32(BASE * 1e12), np.float32(BASE * 1e12 + 1e9)),
    "f32 nearly equal": (np.float32(BASE), np.float32(BASE * (1 + 1e-3 * RNG.standard_normal(40)))),
    "f32 extremes": (np.float32([3e38, 3e38, 1e-44]), np.float32([1e-44, 1, 2])),
}


def forms(name, p, q, order=0.3, zero=0, **options):
    """The value on each instruction set by each kernel: alone, long, in columns, in rows, and between rows."""
    p, q = np.asarray(p), np.asarray(q)

    def padded(x, size):
        return np.pad(
            x if zero == 0 or x.dtype.kind == "f" else x * 1.0, (0, size - len(x)), constant_values=zero
        )

    shapes = {
        "alone": (lambda x: x, 0),
        "long": (lambda x: padded(x, 9000), 0),
        "short columns": (lambda x: np.stack([x] * 35, 1), 0),
        "short rows": (lambda x: np.stack([x] * 35), 1),
        "long rows": (lambda x: np.stack([padded(x, 300)] * 2), 1),
        "long columns": (lambda x: np.stack([padded(x, 2100)] * 3, 1), 0),
    }
    for isa in reversed(metrikos.available_isas()):
        metrikos.use_isa(isa)
        for form, (shape, axis) in shapes.items():
            yield (
                (isa, form),
                getattr(metrikos, name)(*arguments(name, shape(p), shape(q), order), axis=axis, **options),
            )
        if name != "entropy" and isa != "simt":
            alpha = order if name in ("alpha", "renyi") else None
            yield (
                (isa, "pairwise"),
                metrikos.pairwise(name, np.stack([p] * 17), np.stack([q] * 16), alpha=alpha, **options),
            )


@pytest.mark.parametrize("name", METRICS)
def test_hard_input(name):
    for case, (p, q) in HARD.items():
        tolerance = 1e-5 if case.startswith("f32") else 1e-6 if "equal" in case or "ulp" in case else 1e-10
        floor = 0 if "equal" not in case and "ulp" not in case and "one-hot" not in case else 1e-24
        floor = 1e-12 if name == "hellinger" and ("ulp" in case or case == "equal but for scale") else floor
        for order in {"alpha": [0.3, -3], "renyi": [0.3, 2, 1 - 1e-9]}.get(name, [0]):
            wanted = exact(name, p, q, order)
            for form, got in forms(name, p, q, order):
                assert np.all(got >= 0), (case, order, form)
                assert got == pytest.approx(wanted, rel=tolerance, abs=floor or 1e-300), (case, order, form)


LOGITS = RNG.normal(0, 3, 30)
HARD_LOGITS = {
    "ordinary": (LOGITS, LOGITS[::-1]),
    "similar": (LOGITS, LOGITS + 1000 + 1e-4 * RNG.standard_normal(30)),
    "underflowing": (LOGITS * 300, LOGITS[::-1] * 300),
    "confident": ([900.0, 660, 100], [-3.0, -240, -700]),
    "masked alike": ([1, 2, -np.inf, -1e30], [0, 3, -np.inf, -1e30]),
    "masked in q": ([1, 2, 3.0], [0, 3, -1e9]),
    "no support": ([1, 2, -2000], [0, 3, -np.inf]),
}


@pytest.mark.parametrize("name", METRICS)
def test_logarithms_of_weights(name):
    for case, (p, q) in HARD_LOGITS.items():
        for order in {"renyi": [0.3, 0.99, 2]}.get(name, [0.3]):
            wanted = exact(name, p, q, order, log=True)
            for form, got in forms(name, p, q, order, zero=-np.inf, log=True):
                assert got == pytest.approx(wanted, rel=1e-10, abs=1e-300), (case, order, form)


FAINT_LOGITS = [
    ([0.0, -706], [0.0, -703]),
    ([3.0, -695, -2000], [8.0, -701, -1990]),
    ([0.0, -500], [0.0, -1e300]),
    ([0.0, 0, -710], [0.0, 1, -1e308]),
    ([0.0, -1100], [0.0, -1e300]),
    ([0.0, -1100], [0.0, -1600]),
    ([0.0, 1, -1.7e308], [1.0, 0, -1.7e308]),
    ([0.0, 1, -1.7e308], [1.0, 0, -np.inf]),
]


@pytest.mark.parametrize("name", METRICS)
def test_a_weight_that_underflows_still_counts(name):
    for p, q in FAINT_LOGITS:
        for order in {"renyi": [0.3, 2]}.get(name, [0.3]):
            wanted = exact(name, p, q, order, log=True)
            floor = 1e-154 if name == "hellinger" else 1e-315
            for form, got in forms(name, p, q, order, zero=-np.inf, log=True):
                assert got == pytest.approx(wanted, rel=1e-10, abs=floor), (p, q, order, form)


def long_double_kl(p, q, axis):
    """From terms that do not cancel."""
    p, q = ((x := np.asarray(v, np.longdouble)) / x.sum(axis, keepdims=True) for v in (p, q))
    with np.errstate(all="ignore"):
        excess = (q - p) / p
        log = np.where(abs(excess) < 0.5, np.log1p(excess), np.log(q / p))
        return np.where(p > 0, p * (excess - log), q).sum(axis).astype(float)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-10), ("float32", 1e-5)])
def test_kl_of_similar_inputs(rng, dtype, tolerance):
    size = 30_000
    steps = np.arange(size)
    shapes = [rng.random(size), rng.pareto(1, size) * (rng.random(size) < 0.3), np.exp(-steps / 700)]
    for noise, weights in zip((1e-4, 0.3, 1e-2), shapes, strict=True):
        near = np.exp(noise * rng.standard_normal(size))
        changes = {
            "none": 1,
            "scale": 3e5,
            "a block's scale": np.where(steps // 8192 == 1, 1.7, 1),
            "misleading starts": np.where(steps % 8192 < 100, 1, 40),
            "outliers": np.where(steps % 1009 == 500, 1e-3, 1),
        }
        for case, change in changes.items():
            p, q = weights.astype(dtype), (weights * near * change).astype(dtype)
            for shape, axis in [((size,), 0), ((30, -1), 1), ((-1, 60), 1), ((-1, 3), 0)]:
                x, y = p.reshape(shape), q.reshape(shape)
                wanted = long_double_kl(x, y, axis)
                for isa in reversed(metrikos.available_isas()):
                    metrikos.use_isa(isa)
                    error = abs(metrikos.kl(x, y, axis=axis) - wanted)
                    assert np.all(error <= tolerance * wanted), (noise, case, shape, isa)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_kl_of_similar_inputs_at_the_ends_of_the_range(rng, dtype):
    weights = np.exp(rng.normal(0, 4, 9000)) * (rng.random(9000) < 0.5)
    near, limits = np.exp(0.01 * rng.standard_normal(9000)), np.finfo(dtype)
    sizes = [float(limits.tiny) * x for x in (1e4, 1e12, 1e20)] + [1, float(limits.max) * 1e-16]
    for size, scale in itertools.product(sizes, [1e-7, 1, 1e7]):
        p, q = (weights * size).astype(dtype), (weights * near * size * scale).astype(dtype)
        p[q == 0] = 0
        wanted = pytest.approx(long_double_kl(p, q, 0), rel=1e-10 if dtype == "float64" else 1e-5, abs=0)
        for isa in reversed(metrikos.available_isas()):
            metrikos.use_isa(isa)
            assert metrikos.kl(p, q) == wanted, (size, scale, isa)


@pytest.mark.parametrize("name", ["kl", "cross_entropy"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_only_a_q_of_zero_is_infinite(name, dtype):
    least = np.finfo(dtype).smallest_subnormal
    p, q = np.array([1, 2, 3, 0], dtype), np.array([1, 2, least, 0], dtype)
    for form, got in forms(name, p, q):
        assert got == pytest.approx(exact(name, p, q), rel=1e-6), form
    for isa in reversed(metrikos.available_isas()):
        metrikos.use_isa(isa)
        for shape, at in itertools.product([(20_000,), (10_000, 2), (10, 2000)], [40, 5000, 19_990]):
            p, q = np.ones((2, *shape), dtype)
            q.flat[0] = 0
            assert np.ravel(getattr(metrikos, name)(p, q))[0] == np.inf
            p.flat[at], q.flat[at] = 0, -least
            with pytest.raises(ValueError, match="qk has a negative weight"):
                getattr(metrikos, name)(p, q)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("log", [False, True])
def test_weights_as_given(name, log):
    near_ones = 1 + 1e-12 * np.arange(-3, 5)
    for p, q in [
        (np.ones(7), np.ones(7)),
        (near_ones, near_ones[::-1] + 1e-11),
        (BASE, 5 * BASE[::-1]),
        (np.array([1.0, 2, 1e-300]), np.array([1.0, 2 + 1e-9, 4])),
        (BASE * 1e200, BASE[::-1] * 1e190),
    ]:
        p, q = (np.log(p), np.log(q)) if log else (p, q)
        wanted = exact(name, p, q, normalize=False, log=log)
        for form, got in forms(name, p, q, zero=-np.inf if log else 0, normalize=False, log=log):
            assert got == pytest.approx(wanted, rel=1e-10, abs=0), form


@pytest.mark.parametrize("name", METRICS)
def test_a_small_input_is_right_to_the_last_digits(name):
    rng = np.random.default_rng(5)
    inputs = [rng.random((2, size)) for size in (2, 2, 2, 3, 5, 40, 3000)]
    inputs += [rng.integers(1, 10, (2, size)) for size in (2, 3, 4, 6)]
    inputs += [(np.full(4000, 0.1), np.tile([0.1, 0.13], 2000)), (BASE, BASE + 1e-9), np.float32(inputs[5])]
    for p, q in inputs:
        wanted = exact(name, p, q, 0.5, digits=60)
        for isa in reversed(metrikos.available_isas()):
            metrikos.use_isa(isa)
            got = getattr(metrikos, name)(*arguments(name, p, q, 0.5))
            assert abs(got - wanted) <= 8 * np.spacing(wanted) + 1e-55, (isa, p[:5], q[:5])


def test_whole_bits_are_exact():
    for isa in reversed(metrikos.available_isas()):
        metrikos.use_isa(isa)
        for weight, most in [(1, 12), (5, 12), (0.5, 12), (np.float32(0.3), 12), (0.1, 2), (1e-30, 2)]:
            for bits in range(most + 1):
                assert metrikos.entropy(np.full(2**bits, weight), base=2) == bits, (isa, weight)
        assert metrikos.entropy([2, 1, 1], base=2) == 1.5
        assert metrikos.kl([1, 0], [1, 1], base=2) == metrikos.js([1, 0], [0, 1], base=2) == 1


def test_the_ends_of_a_range_are_kept(rng):
    p, q = [0.1] * 1000, [0.7] * 1000
    assert metrikos.hellinger(p, q) == metrikos.kl(p, q) == metrikos.js(p, q) == 0
    assert metrikos.kl([1, 2, 0], [1, 2, 4], normalize=False) == 0
    assert metrikos.kl([710, 710], [710, 710], log=True, normalize=False) == 0
    assert metrikos.entropy([1e308, -1e308], log=True) == 0
    left, right = rng.random((2, 40, 50))
    assert (
        metrikos.pairwise("js", np.hstack([left, 0 * left]), np.hstack([0 * right, right]), base=2).max() <= 1
    )


def test_a_long_f32_sum_does_not_drift():
    assert metrikos.entropy(np.full(2**26, 0.1, np.float32), base=2) == pytest.approx(26, rel=1e-6)


def test_kl_is_infinite_where_q_has_no_support():
    assert metrikos.kl([1, 1], [1, 0]) == np.inf


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_strides_change_no_bit_of_a_whole_input_on_a_cpu(rng, dtype):
    p, q = rng.random((2, 2 * 9111)).astype(dtype)[:, ::2]
    for isa in reversed(metrikos.available_isas()):
        metrikos.use_isa(isa)
        for function in (metrikos.kl, metrikos.js, metrikos.hellinger) if isa != "simt" else ():
            assert function(p, q) == function(p.copy(), q.copy()), (function, isa)
