// One reading of the input, and the sums that come of it.
#pragma once

#include "metrikos/distributions/metric.hpp"
#include "metrikos/numerics/exact_sum.hpp"

namespace metrikos::distributions {

/// Blocks are fixed by global index. Threads, chunks and ranks divide the input between blocks only.
constexpr Index block_size = 8192;

/// A sum of weights as mantissa x 2^exponent, which cannot overflow.
struct Total {
  DoubleDouble mantissa;
  int exponent = 0;
};

/// A whole input of at most this many elements goes straight to a steady pass in f64, and is right to the last
/// digits.
constexpr Index thorough_size = block_size;

enum class Stage {
  fast,         ///< vectors of the input's precision
  wide,         ///< the same formula in f64, for f32 input
  peaks,        ///< the largest of each input's logarithms
  steady,       ///< vectors of f32, with terms that do not cancel
  wide_steady,  ///< the same in f64
  survey,       ///< careful: the totals and the first bad weight
  terms,        ///< careful: terms that are never negative, so nothing cancels
  log_sum_exp   ///< careful: the power sum, relative to its largest term
};

struct Pass {
  Stage stage = Stage::fast;
  Formula formula = Formula::totals;
  bool swapped = false;
  double parameter = 0;           ///< t, or in a fast pass the scale of q for a formula that matches the sums
  bool first_block_only = false;  ///< to guess whether the input is normalised
  Total p = {}, q = {};           ///< from the survey
  double shift = 0;               ///< the logarithm of the largest term
  bool normalize = true, logs = false, omits_nan = false;  ///< as in the plan
  bool thorough = false;          ///< a steady pass then keeps what rounding drops from each addition
  double sum_p = 0, sum_q = 0;    ///< from the pass before a steady one
  double peak_p = 0, peak_q = 0;  ///< taken from each logarithm

  METRIKOS_FN bool is_careful() const { return stage >= Stage::survey; }
  METRIKOS_FN bool is_steady() const { return stage == Stage::steady || stage == Stage::wide_steady; }

  /// The stored value of a weight of zero.
  METRIKOS_FN double nothing() const { return logs ? -infinity : 0; }
};

METRIKOS_FN Pass pass_of(const Plan& plan, Stage stage) {
  Pass pass{stage, plan.formula, plan.swapped, plan.t};
  pass.normalize = plan.normalize;
  pass.logs = plan.logs;
  pass.omits_nan = plan.nan == NanPolicy::omit;
  return pass;
}

/// The passes over slices that are summed side by side.
enum class Step { peaks, totals, fast, steady };

/// Whether the plan needs this step. The steady one is for the slices that are left.
METRIKOS_FN bool has_step(const Plan& plan, bool matches_sums, Step step) {
  return step == Step::peaks ? plan.logs && plan.normalize
                             : step != Step::totals || (matches_sums && plan.normalize);
}

/// The result of a pass over some elements: four sums and two minima, which merge without knowing the stage.
/// Each stage names them: Sums for the fast ones, and careful::Survey and careful::Terms.
struct Tally {
  DoubleDouble sum[4];
  double low[2] = {infinity, infinity};

  METRIKOS_FN Tally& operator+=(const Tally& other) {
    METRIKOS_UNROLL
    for (int k = 0; k < 4; ++k) {
      sum[k] += other.sum[k].high;
      if (other.sum[k].low == other.sum[k].low) sum[k] += other.sum[k].low;  // an infinite sum has NaN there
    }
    METRIKOS_UNROLL
    for (int k = 0; k < 2; ++k) low[k] = lesser(other.low[k], low[k]);
    return *this;
  }
};

/// The tally of any number of blocks. Partials of disjoint ranges merge exactly, in any order.
struct Partial {
  ExactSum sum[4];
  double low[2] = {infinity, infinity};

  METRIKOS_FN void add(const Tally& block) {
    for (int k = 0; k < 4; ++k) {
      sum[k].add(block.sum[k].high);
      if (block.sum[k].low == block.sum[k].low) sum[k].add(block.sum[k].low);
    }
    for (int k = 0; k < 2; ++k) low[k] = lesser(block.low[k], low[k]);
  }

  Partial& operator+=(const Partial& other) {
    for (int k = 0; k < 4; ++k) sum[k] += other.sum[k];
    for (int k = 0; k < 2; ++k) low[k] = lesser(other.low[k], low[k]);
    return *this;
  }

  Tally rounded() const {
    return {{sum[0].rounded(), sum[1].rounded(), sum[2].rounded(), sum[3].rounded()}, {low[0], low[1]}};
  }
};

/// What decides whether a fast pass can be trusted.
struct Limits {
  double unit;       ///< relative error of a sum or a logarithm
  double floor;      ///< bounds what underflow can have changed in a sum
  double largest;    ///< totals above this may have overflowed inside a formula
  double tolerance;  ///< the contract's relative error
};

/// A lane adds this many terms before they move to a sum of sums, which is what bounds Limits::unit.
template <class Lane>
constexpr Index run_length = sizeof(Lane) == 4 ? 16 : 64;

METRIKOS_FN Limits limits_of(bool single_lanes, bool single_input, Index size) {
  const auto n = static_cast<double>(size);
  return single_lanes ? Limits{0x1p-22, n * 0x1p-70, 0x1p100, 1e-5}
                      : Limits{0x1p-47, n * 0x1p-530, 0x1p1000, single_input ? 1e-6 : 1e-10};
}

}  // namespace metrikos::distributions
