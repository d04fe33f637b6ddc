"""The accuracy contract on hard inputs, against mpmath, on every instruction set."""

import mpmath
import numpy as np
import pytest

import metrikos

mpmath.mp.dps = 700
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
    "f32 nearly equal": (np.float32(BASE), np.float32(BASE * (1 + 1e-3 * RNG.standard_normal(40)))),
    "f32 extremes": (np.float32([3e38, 3e38, 1e-44]), np.float32([1e-44, 1, 2])),
}


def exact(name, p, q):
    p, q = ([mpmath.mpf(float(x)) / mpmath.fsum(map(float, weights)) for x in weights] for weights in (p, q))

    def total(term):
        return mpmath.fsum(term(x, y) for x, y in zip(p, q, strict=True))

    def relative(x, y):
        return x * mpmath.log(x / y) if x else 0

    third = mpmath.mpf(0.3)
    return float(
        {
            "entropy": lambda: -total(lambda x, _: relative(x, 1)),
            "cross_entropy": lambda: -total(lambda x, y: x * mpmath.log(y) if x else 0),
            "kl": lambda: total(relative),
            "js": lambda: total(lambda x, y: relative(x, (x + y) / 2) + relative(y, (x + y) / 2)) / 2,
            "hellinger": lambda: mpmath.sqrt(total(lambda x, y: (mpmath.sqrt(x) - mpmath.sqrt(y)) ** 2) / 2),
            "alpha": lambda: (
                4 / (1 - third**2) * (1 - total(lambda x, y: x ** ((1 - third) / 2) * y ** ((1 + third) / 2)))
            ),
            "renyi": lambda: mpmath.log(total(lambda x, y: x**third * y ** (1 - third))) / (third - 1),
        }[name]()
    )


@pytest.mark.parametrize("case", HARD)
@pytest.mark.parametrize("name", ["entropy", "cross_entropy", "kl", "js", "hellinger", "alpha", "renyi"])
def test_hard_input(name, case):
    p, q = map(np.asarray, HARD[case])
    wanted = exact(name, p, q)
    tolerance = 1e-5 if case.startswith("f32") else 1e-6 if "equal" in case or "ulp" in case else 1e-10
    order = [0.3] if name in ("alpha", "renyi") else []
    for isa in reversed(metrikos.available_isas()):
        metrikos.use_isa(isa)
        for shape in (lambda x: x, lambda x: np.stack([x] * 9, 1)):
            got = getattr(metrikos, name)(*map(shape, [p] if name == "entropy" else [p, q]), *order)
            assert np.all(got >= 0), isa
            assert got == pytest.approx(
                wanted, rel=tolerance, abs=1e-12 if name == "hellinger" and "ulp" in case else 1e-24
            ), isa


def test_a_long_f32_sum_does_not_drift():
    assert metrikos.entropy(np.full(2**26, 0.1, np.float32), base=2) == pytest.approx(26, rel=1e-6)


def test_kl_is_infinite_where_q_has_no_support():
    assert metrikos.kl([1, 1], [1, 0]) == np.inf
