"""Writes the polynomials and the table under the logarithm and the exponential, with their error bounds.

build/deps/venv/bin/python scripts/polynomials.py | clang-format > src/metrikos/numerics/polynomials-inl.hpp
"""

from collections.abc import Callable

import mpmath as mp
import numpy as np

mp.mp.dps = 60
Function = Callable[[mp.mpf], mp.mpf]
TABLE_SIZE = 16
STEPS = TABLE_SIZE - 1  # between the table's mantissas, which run from 1 to 2


def atanh_over_z(w: mp.mpf) -> mp.mpf:
    return mp.atanh(mp.sqrt(w)) / mp.sqrt(w) if w > 0 else mp.mpf(1)


def log2p1_over_r(r: mp.mpf) -> mp.mpf:
    return (mp.log1p(r) / r if r else 1) / mp.ln2


def exp2m1_over_f(f: mp.mpf) -> mp.mpf:
    return mp.expm1(f * mp.ln2) / f if f else +mp.ln2


def exp_past_first_terms(x: mp.mpf) -> mp.mpf:
    return (mp.expm1(x) - x) / x**2 if abs(x) > 1e-25 else mp.mpf(0.5)


def level_product(function: Function, span: tuple[float, float], exact: list[mp.mpf]) -> list[mp.mpf]:
    """Adjusts a fit to minimise the largest error of x times it, by Lawson's reweighted least squares."""
    x = np.linspace(*span, 2001)
    residual = np.array(
        [float(point * (function(mp.mpf(point)) - mp.polyval(exact, point, asc=False))) for point in x]
    )
    basis, weights = np.vander(x / span[1], len(exact) + 1)[:, :-1], np.ones(len(x))
    for _ in range(200):
        change = np.linalg.lstsq(basis * weights[:, None], residual * weights, rcond=None)[0]
        weights *= np.sqrt(np.abs(residual - basis @ change))
        weights /= weights.max()
    return [c + mp.mpf(change[k]) / span[1] ** (len(exact) - k) for k, c in enumerate(exact)]


def fit(
    function: Function, span: tuple[float, float], terms: int, real: type, product: bool
) -> tuple[list[float], float]:
    """A Chebyshev fit, highest power first, rounded to `real`, and its largest relative error.

    With `product`, the fit and its error are instead for the absolute error of x times the function.
    """
    exact = mp.chebyfit(function, span, terms, asc=False)
    exact = level_product(function, span, exact) if product else exact
    rounded = [float(real(c)) for c in exact]
    error = max(
        abs((mp.polyval(rounded, x, asc=False) - function(x)) * (x if product else 1 / function(x)))
        for x in mp.linspace(*span, 2001)
    )
    return rounded, float(error)


def horner(coefficients: list[float], suffix: str) -> str:
    first, *rest = (f"V({c.hex()}{suffix})" for c in coefficients)
    return f"V y = {first};\n" + "".join(f"y = mul_add(y, x, {c});\n" for c in rest) + "return y;"


def polynomial(
    name: str,
    what: str,
    function: Function,
    span: tuple[float, float],
    f32: int,
    f64: int,
    product: bool = False,
) -> str:
    narrow, narrow_error = fit(function, span, f32, np.float32, product)
    wide, wide_error = fit(function, span, f64, np.float64, product)
    return f"""/// {what} for {span[0]} <= x <= {span[1]}.
/// {"Absolute error of x times this" if product else "Relative error"}, rounded coefficients included: {narrow_error:.1e} in f32, {wide_error:.1e} in f64.
template <class V>
METRIKOS_FN V {name}(V x) {{
if constexpr (is_single<V>) {{\n{horner(narrow, "F")}\n}} else {{\n{horner(wide, "")}\n}}
}}
"""


def table(real: type, name: str, suffix: str) -> str:
    """Entry k mod 16 serves the mantissas that round to k/15."""
    steps = sorted(range(STEPS, 2 * STEPS + 1), key=lambda k: k % TABLE_SIZE)
    inverses = [float(real(STEPS / k)) for k in steps]
    logs = [float(real(-mp.log(inverse, 2))) for inverse in inverses]
    return f"""/// At k mod 16, for k from 15 to 30: the rounded reciprocal of k/15. Then minus their base-2 logarithms.
alignas(64) constexpr {name} {name}_table[{2 * TABLE_SIZE}] = {{{", ".join(v.hex() + suffix for v in inverses + logs)}}};
"""


def main() -> None:
    def in_bits(w: mp.mpf) -> mp.mpf:
        return 2 * atanh_over_z(w) / mp.ln2

    def past_first_term(w: mp.mpf) -> mp.mpf:
        return 2 * (atanh_over_z(w) - 1) / w if w > 0 else mp.mpf(2) / 3

    series = "log((1 + z)/(1 - z))/z with x = z^2"
    rest = "(log((1 + z)/(1 - z))/z - 2)/x with x = z^2"
    parts = [
        "// Written by scripts/polynomials.py. Included once in the namespace of each lane type.\n",
        polynomial("log_series", rest, past_first_term, (0, 0.0295), 3, 7),
        polynomial("log_ratio_series", rest, past_first_term, (0, 0.0402), 3, 8),
        polynomial("log2_series", f"In bits, {series}", in_bits, (0, 0.0295), 4, 7),
        polynomial("log2_ratio_series", f"In bits, {series}", in_bits, (0, 0.0402), 4, 7),
        polynomial("short_log2_series", f"In bits, {series}", in_bits, (0, 0.0402), 4, 6),
        polynomial("rough_log2_series", f"In bits, {series}", in_bits, (0, 0.0295), 3, 6),
        polynomial("log2p1_series", "log2(1 + x)/x", log2p1_over_r, (-0.0313, 0.0334), 3, 6, product=True),
        polynomial("exp2m1_series", "(2^x - 1)/x", exp2m1_over_f, (-0.5, 0.5), 6, 11),
        polynomial("short_exp2m1_series", "(2^x - 1)/x", exp2m1_over_f, (-0.5, 0.5), 6, 7),
        polynomial("exp_series", "(e^x - 1 - x)/x^2", exp_past_first_terms, (-0.5, 0.5), 6, 12),
        table(np.float32, "float", "F"),
        table(np.float64, "double", ""),
    ]
    print("\n".join(parts))


if __name__ == "__main__":
    main()
