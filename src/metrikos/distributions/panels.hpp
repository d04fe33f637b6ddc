// Rows that are prepared for meeting many others.
//
// Each row is normalised once, and each share becomes a factor, such as its logarithm or its root. A pair's sum
// is then like an entry of a matrix product. Where its bound is too wide, as for two rows that are nearly
// equal, the value is NaN, and the passes along an axis repair it.
#pragma once

#include "metrikos/distributions/formulas.hpp"

namespace metrikos::distributions {

/// A panel holds the factors of `height` rows, element by element. Rows of zeros fill an even number of panels.
struct Panels {
  static constexpr Index height = 32;
  Index rows, length;
  double* factors;
  double* own;  ///< each row's own sum; NaN for a row with a bad weight, or with a share too small for a factor

  METRIKOS_FN static Index padded(Index rows) { return ceil_div(rows, 2 * height) * 2 * height; }
  /// The row's factors follow `height` apart.
  METRIKOS_FN double* of(Index row) const { return factors + row / height * height * length + row % height; }
};

struct PairwisePass {
  Plan plan;
  Limits limits;
  Panels a, b;
  double* values;  ///< a row for each of a's
};

}  // namespace metrikos::distributions
