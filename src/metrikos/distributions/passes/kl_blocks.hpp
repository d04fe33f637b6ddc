// The fast pass of KL over a distribution that is summed in blocks.
//
// The value is T/P - log(P/Q), where P and Q sum the weights and T sums p log(p/q). For similar inputs the two
// parts cancel. So each block sums in a form that suits its own data, and hands over P, Q and T, with more than
// a double's digits if it has them. Its fourth sum bounds what its errors can do to P times the value.
//
// That effect also depends on how far the block's ratio is from P/Q, which the block cannot know. But P times
// the value is the sum over the blocks of H, the sum of p log(p/q) - p + q with q scaled to P, and a block
// whose ratio is far off has a large H. The bounds below leave out at most units_of_value x H.
#pragma once

#include "metrikos/distributions/formulas.hpp"

namespace metrikos::distributions::kl_blocks {

constexpr double units_of_value = 5;

/// The error of a block is zero only if its p and q are the same.
constexpr double least_error = 0x1p-1000;

/// From the sums of KlFormula. `bias` is the absolute error of a logarithm, beyond its rounding.
METRIKOS_FN PassSums of_plain(const scalar::Sums<double>& s, double unit, double bias = 0) {
  // With r the block's ratio over P/Q, the errors of its totals cost 1 + r + |log r| + |log(Q/P)|. The first
  // three are below this constant plus 3 (r - 1 - log r), which is part of H.
  constexpr double of_totals = 2.8, over_e = 0.368;
  // The difference of two bit patterns is log2 of their ratio to within 0.09. A subnormal P is below the floor.
  const auto apart =
      static_cast<double>(bit_cast<std::int64_t>(std::fabs(s.q)) - bit_cast<std::int64_t>(std::fabs(s.p)));
  const double most_log = (std::fabs(apart) * 0x1p-52 + 0.09) * ln2, term = s.term * ln2;
  const double negative_terms = s.q * over_e > s.p ? s.p * most_log : s.q * over_e;  // by Jensen's inequality
  const double size = term + 2 * negative_terms + s.p * (most_log + of_totals);
  const double error = size * unit + s.p * bias + (s.p + s.q > 0 ? least_error : 0);
  return {{{s.p}, {s.q}, {term}, {error}}, {s.least, s.guard}};
}

/// The sums of a block whose p and q are close.
struct Close {
  double p, difference, distance;  ///< of p, p - q and |p - q|
  double gap, gap_size;            ///< of p log(p/q) - p + q, and its error in units

  /// What an error of one unit in each sum does to the logarithm of the block's ratio, times p.
  METRIKOS_FN double sway() const { return (distance + std::fabs(difference)) / (1 - difference / p); }
  /// Whether the bound of sums() holds. It leaves out (2 + sway/p) H.
  METRIKOS_FN bool is_valid() const {
    return std::fabs(difference) < p / 2 && sway() < (units_of_value - 2) * p && gap_size < infinity;
  }

  /// Q and T are formed from the difference without rounding, so the errors of the totals cancel too.
  METRIKOS_FN PassSums sums(double unit, double least, double guard) const {
    const double size = gap_size + sway() * ((sway() / 2 + 2 * std::fabs(difference)) / p);
    if (distance == 0) return {{{p}, {p}, {}, {}}, {least, guard}};
    PassSums result{{{p}, {p}, {gap}, {size * unit + least_error}}, {least, guard}};
    result.sum[1] += -difference;
    result.sum[2] += difference;
    return result;
  }
};

/// From the sums of plain terms in bits. A term is at most its gap plus |p - q|.
METRIKOS_FN Close close_of_terms(double p, double difference, double distance, double term) {
  const double gap = term * ln2 - difference;
  return {p, difference, distance, gap, std::fabs(gap) + 2 * distance};
}

/// From the sums of KlFormula::add(), in whichever form has the tighter bound. Close is only for
/// weights, not logarithms, that are to be normalised.
METRIKOS_FN PassSums of_added(const scalar::Sums<double>& s, bool f32_lanes, bool may_be_close) {
  const double unit = limits_of(f32_lanes, false, 0).unit;
  const PassSums plain = of_plain(s, unit);
  if (!may_be_close) return plain;
  // Pinsker's inequality, for weights of any sum. The last part allows for the error of the gap itself.
  const double gap = std::fabs(s.term * ln2 - s.extra);
  const double distance = std::sqrt(gap) * std::sqrt((s.p + 2 * s.q) * (2.0 / 3)) + 8 * unit * s.p;
  const Close close = close_of_terms(s.p, s.extra, distance, s.term);
  if (!close.is_valid() || !(distance > 0)) return plain;
  const PassSums sums = close.sums(unit, s.least, s.guard);
  return sums.sum[3].high < plain.sum[3].high ? sums : plain;
}

/// For sums that were taken with q times `scale`.
void unscale(PassSums& sums, double scale);

/// Like scalar::certified(), for the merged sums of the blocks.
double certified(const PassSums& merged, const Plan& plan, const Limits& limits);

}  // namespace metrikos::distributions::kl_blocks
