// Rows packed into panels, as for a matrix product, so that each can be paired with many others.
//
// Each row is normalised once, and each share becomes a factor, such as its logarithm or its root. A pair's sum
// is then like an entry of a matrix product. Where its bound is too wide, as for two rows that are nearly
// equal, the value is NaN, and the passes along an axis redo it. A value depends on its own two rows alone.
#pragma once

#include "metrikos/distributions/passes/pass.hpp"
#include "metrikos/distributions/passes/source.hpp"

namespace metrikos::distributions {

/// The factors again in f32, less a centre for each row. That makes the terms of a sum small, and with them its
/// rounding errors. The doubles have an element for each row.
struct CentredFactors {
  float* factors = nullptr;
  double* centres = nullptr;
  double* totals = nullptr;  ///< of the factors before centring; NaN if one is too large for f32
  double* norms = nullptr;   ///< Euclidean, after centring
  double* depths = nullptr;  ///< from the centre down to the least factor
};

/// The back end that prepares them chooses the order of the factors.
struct Panels {
  Index rows, length;
  Source stored;  ///< the weights of the first row, which are contiguous
  Index pitch;    ///< from one row of them to the next
  double* factors = nullptr;
  /// Of Paired::row_term(). NaN for a row with a bad weight, or with a share too small for a factor.
  double* row_sums = nullptr;
  CentredFactors centred = {};  ///< only for input in f32, on a CPU
  bool are_valid = false;       ///< known to have no NaN in `row_sums`
};

/// The job of packing rows into panels.
struct Preparation {
  static constexpr double least_share = 0x1p-700;
  Pass pass;
  bool of_b;       ///< these rows give the columns of the result
  bool is_single;  ///< the pairs are held to the contract of f32
  Panels panels;   ///< with no factors yet

  /// Whether a weight's share, given the inverse of its row's total, is in the range of the factors.
  METRIKOS_FN static bool is_in_range(double weight, double inverse) {
    return inverse > 0x1p-900 && inverse < 0x1p900 && (weight * inverse > least_share || weight == 0);
  }

  /// Whether the formula sees these rows as q.
  METRIKOS_FN bool as_second() const { return of_b != pass.swapped; }

  /// Of a buffer in the workspace.
  std::string label(const char* what) const {
    return std::string(of_b ? "distributions::b " : "distributions::a ") + what;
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
