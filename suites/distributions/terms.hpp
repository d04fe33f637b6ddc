// The arithmetic that the portable and the native divergences share. It has no branches but selections, and
// calls no library, so a compiler can vectorise a loop over it.
#pragma once

#include <cmath>
#include <type_traits>

#include "metrikos/core/portable.hpp"
#include "metrikos/distributions/metric.hpp"

namespace metrikos::suites::divergences {

template <class Real>
struct Format {
  static constexpr bool is_single = sizeof(Real) == 4;
  using Bits = std::conditional_t<is_single, std::uint32_t, std::uint64_t>;
  static constexpr int mantissa = is_single ? 23 : 52, bias = is_single ? 127 : 1023;
  static constexpr Real inf = std::numeric_limits<Real>::infinity(),
                        smallest = std::numeric_limits<Real>::min();
  static constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
};

/// The natural logarithm of a normal number, and a finite number for any other. With x = 2^e m and m near 1,
/// log m = 2 atanh z for z = (m - 1)/(m + 1). As z^2 < 0.03, the first term that the series leaves out is 8e-8
/// of the sum in f32, and 9e-16 in f64.
template <class Real>
METRIKOS_FN Real normal_logarithm(Real x) {
  using F = Format<Real>;
  using Bits = typename F::Bits;
  const auto root_half = bit_cast<Bits>(static_cast<Real>(0.7071067811865476));
  const Bits shifted = bit_cast<Bits>(x) + (bit_cast<Bits>(Real{1}) - root_half);
  // The low bits of 1/epsilon count whole numbers. AVX2 cannot convert a 64-bit integer.
  const Real e =
      bit_cast<Real>(shifted >> F::mantissa | bit_cast<Bits>(1 / F::epsilon)) - (1 / F::epsilon + F::bias);
  const Real m = bit_cast<Real>((shifted & ((Bits{1} << F::mantissa) - 1)) + root_half), z = (m - 1) / (m + 1);
  constexpr int last = F::is_single ? 7 : 17;
  Real series = Real{2} / last;
  METRIKOS_UNROLL
  for (int odd = last - 2; odd > 0; odd -= 2) series = series * (z * z) + 2 / static_cast<Real>(odd);
  return z * series + e * static_cast<Real>(ln2);
}

/// That of any x >= 0.
template <class Real>
METRIKOS_FN Real logarithm(Real x) {
  using F = Format<Real>;
  const bool is_subnormal = x < F::smallest;
  const Real finite = normal_logarithm(x * (is_subnormal ? 1 / F::epsilon : 1));
  return finite + (is_subnormal ? static_cast<Real>(-F::mantissa * ln2) : 0) + (x == 0 ? -F::inf : 0) +
         (x == F::inf ? x : 0);
}

/// e^x = 2^k e^r with |r| < 0.35, by Taylor's series to 2e-16. A subnormal result is 0.
METRIKOS_FN double exponential(double x) {
  using F = Format<double>;
  constexpr double limit = (F::bias - 1) * ln2;
  const double inside = lesser(greater(x, -limit), limit), outside = x > limit ? infinity : 0;
  const int field =
      static_cast<int>(inside * (1 / ln2) + (F::bias + 0.5));  // NOLINT: it is positive, so this rounds
  const double r = inside - (field - F::bias) * ln2;
  double series = 1;
  METRIKOS_UNROLL
  for (int k = 12; k > 0; --k) series = 1 + series * (r * (1.0 / k));
  return series * bit_cast<double>(static_cast<F::Bits>(field) << F::mantissa) * (x < -limit ? 0 : 1) + outside;
}

/// The sums from which a metric follows. The weights are not normalised.
struct Sums {
  double p = 0, q = 0, term = 0;

  template <class A, class B>
  METRIKOS_FN static void merge(A& into, const B& from) {
    into.p = into.p + from.p;
    into.q = into.q + from.q;
    into.term = into.term + from.term;
  }
  METRIKOS_FN void operator+=(const Sums& other) { merge(*this, other); }
};

enum class Term { none, p_log_p, p_log_q, p_log_ratio, js, root_gap, power };

/// What one element adds. `parameter` is the exponent of q for `power`, and for `js` what scales q to the sum
/// of p.
template <Term term, class Real>
METRIKOS_FN Sums element(Real p, Real q, [[maybe_unused]] double parameter) {
  // A term with a weight of zero is zero, and a subnormal weight adds next to nothing, whatever the logarithm.
  Real value = 0;
  if constexpr (term == Term::p_log_p) return {p, 0, p * normal_logarithm(p)};
  if constexpr (term == Term::p_log_q) value = p * logarithm(p > 0 ? q : 1);
  if constexpr (term == Term::p_log_ratio)
    value = p * normal_logarithm(p / q) + (p / q == Format<Real>::inf ? p / q : 0);
  if constexpr (term == Term::js) {
    const Real scaled = q * static_cast<Real>(parameter), middle = (p + scaled) / 2;
    value = p * normal_logarithm(p / middle) + scaled * normal_logarithm(scaled / middle);
  }
  // The metrics of these two are small differences of their sums, which f32 terms would lose.
  [[maybe_unused]] const double x = p, y = q;
  if constexpr (term == Term::root_gap)
    return {x, y, (std::sqrt(x) - std::sqrt(y)) * (std::sqrt(x) - std::sqrt(y))};
  if constexpr (term == Term::power) {
    const double where_p_is_zero = ((y > 0) & (parameter > 1)) ? infinity : 0;
    return {x, y, x * exponential(parameter * logarithm(x > 0 ? y / x : 1)) + (x > 0 ? 0 : where_p_is_zero)};
  }
  return {p, q, value};
}

/// Calls `body(constant)`, whose type has the term as its `value`, so that each term gets a loop of its own.
template <class Body>
METRIKOS_FN void with_term(Term term, const Body& body) {
  switch (term) {
    case Term::none: return body(std::integral_constant<Term, Term::none>());
    case Term::p_log_p: return body(std::integral_constant<Term, Term::p_log_p>());
    case Term::p_log_q: return body(std::integral_constant<Term, Term::p_log_q>());
    case Term::p_log_ratio: return body(std::integral_constant<Term, Term::p_log_ratio>());
    case Term::js: return body(std::integral_constant<Term, Term::js>());
    case Term::root_gap: return body(std::integral_constant<Term, Term::root_gap>());
    case Term::power: return body(std::integral_constant<Term, Term::power>());
  }
}

/// A metric, as a term to sum and what follows from the sums.
struct Formula {
  distributions::Metric metric;
  Term term;
  double exponent = 0;

  /// A first pass, with no term, gives the scale for `js`.
  METRIKOS_FN double value(const Sums& s) const {
    const double mean = s.term / s.p;
    if (term == Term::none) return s.p / s.q;
    if (term == Term::p_log_p) return logarithm(s.p) - mean;
    if (term == Term::p_log_q) return logarithm(s.q) - mean;
    if (term == Term::p_log_ratio) return mean - logarithm(s.p / s.q);
    if (term == Term::js) return mean / 2;
    if (term == Term::root_gap) {
      const double gap = std::sqrt(s.p) - std::sqrt(s.q);
      return std::sqrt(greater(s.term - gap * gap, 0.0) / (2 * std::sqrt(s.p) * std::sqrt(s.q)));
    }
    const double power = mean * exponential(exponent * logarithm(s.p / s.q));
    return metric == distributions::Metric::alpha ? (1 - power) / (exponent * (1 - exponent))
                                                  : -logarithm(power) / exponent;
  }
};

}  // namespace metrikos::suites::divergences
