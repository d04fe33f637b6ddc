// Rows packed into panels, as for a matrix product, so that each can be paired with many others.
//
// Each row is normalised once, and each share becomes a factor, such as its logarithm or its root. A pair's sum
// is then like an entry of a matrix product. Where its bound is too wide, as for two rows that are nearly
// equal, the value is NaN, and the passes along an axis repair it.
#pragma once

#include "metrikos/distributions/passes/pass.hpp"
#include "metrikos/distributions/passes/source.hpp"

namespace metrikos::distributions {

/// A panel holds the factors of `height` rows, element by element. Rows of zeros fill an even number of panels.
struct Panels {
  static constexpr Index height = 32;
  Index rows, length;
  double* factors;
  /// Of Paired::row_term(). NaN for a row with a bad weight, or with a share too small for a factor.
  double* row_sums;

  METRIKOS_FN static Index padded(Index rows) { return ceil_div(rows, 2 * height) * 2 * height; }
  /// The row's factors follow `height` apart.
  METRIKOS_FN double* of(Index row) const { return factors + row / height * height * length + row % height; }
};

/// The job of packing rows into panels.
struct Preparation {
  Pass pass;
  Source stored;
  Index pitch;     ///< from one row to the next
  bool as_second;  ///< the formula sees these rows as q
  Panels panels;

  /// Whether a weight's share, given the inverse of its row's total, is in the range of the factors.
  METRIKOS_FN static bool is_in_range(double weight, double inverse) {
    return inverse > 0x1p-900 && inverse < 0x1p900 && (weight * inverse > 0x1p-700 || weight == 0);
  }

  template <class F>
  METRIKOS_FN double factor_of(double share) const {
    return as_second ? F::Paired::right(share, pass.parameter) : F::Paired::left(share, pass.parameter);
  }
};

struct PairwisePass {
  Plan plan;
  Limits limits;
  Panels a, b;
  double* values;  ///< a row for each of a's

  /// A GPU sums this many terms of a pair in one team, so that a few long rows still make many teams.
  static constexpr Index chunk = 1024;
  METRIKOS_FN static Index chunks_in(Index length) { return ceil_div(length, chunk); }
};

}  // namespace metrikos::distributions
