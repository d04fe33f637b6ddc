// One pass over the input, and the sums that it gives.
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

/// The kinds of pass, in the order in which a distribution gets those that it needs.
enum class Stage {
  peaks,       ///< the largest of each input's logarithms
  totals,      ///< the sums of the weights
  fast,        ///< the formula's plain terms, which may cancel
  steady,      ///< terms that do not cancel
  survey,      ///< careful: the totals and the first bad weight
  terms,       ///< careful: terms that are never negative, and never overflow
  log_sum_exp  ///< careful: the power sum, relative to its largest term
};

/// The passes that use vectors, for every shape of input and every back end. Each slice takes them in turn
/// until one proves its value. A slice that is left without one gets the passes of careful::Progress.
class VectorStages {
 public:
  /// `matches_sums` is the formula's. A `thorough` call needs the totals for its steady pass, and has no fast
  /// one.
  VectorStages(const Plan& plan, bool matches_sums, bool thorough = false) {
    if (plan.logs && plan.normalize) stages_[count_++] = Stage::peaks;
    if (thorough || (matches_sums && plan.normalize)) stages_[count_++] = Stage::totals;
    if (!thorough) stages_[count_++] = Stage::fast;
    stages_[count_++] = Stage::steady;
  }

  const Stage* begin() const { return stages_; }
  const Stage* end() const { return stages_ + count_; }

 private:
  Stage stages_[4] = {};
  int count_ = 0;
};

/// Whether a pass of this stage can prove a value. The others prepare for one that can.
METRIKOS_FN bool gives_values(Stage stage) { return stage >= Stage::fast; }

struct Pass {
  Stage stage = Stage::fast;
  Formula formula = Formula::totals;
  bool swapped = false;
  double parameter = 0;           ///< t, or in a fast pass the scale of q for a formula that matches the sums
  bool first_block_only = false;  ///< to guess whether the input is normalised
  Total p = {}, q = {};           ///< from the survey
  double shift = 0;               ///< the logarithm of the largest term
  bool normalize = true, logs = false, omits_nan = false;  ///< as in the plan
  bool f32_lanes = false;         ///< otherwise the arithmetic is in f64, whatever is stored
  bool thorough = false;          ///< a steady pass then uses compensated summation
  double sum_p = 0, sum_q = 0;    ///< from the pass before a steady one
  double peak_p = 0, peak_q = 0;  ///< subtracted from each logarithm
  Index next_slice = 0;           ///< how many elements ahead a CPU may prefetch

  METRIKOS_FN bool is_careful() const { return stage >= Stage::survey; }
  METRIKOS_FN bool is_steady() const { return stage == Stage::steady; }
  /// For Kokkos Tools.
  const char* label() const {
    return is_careful()  ? "metrikos::distributions::careful"
           : is_steady() ? "metrikos::distributions::steady"
                         : "metrikos::distributions::fast";
  }

  /// How a weight of zero is stored.
  METRIKOS_FN double zero_weight() const { return logs ? -infinity : 0; }
};

METRIKOS_FN Pass pass_of(const Plan& plan, Stage stage) {
  Pass pass{stage, plan.formula, plan.swapped, plan.t};
  pass.normalize = plan.normalize;
  pass.logs = plan.logs;
  pass.omits_nan = plan.nan == NanPolicy::omit;
  return pass;
}

/// The result of a pass over some elements: four sums and two minima, which merge without knowing the stage.
/// Each stage names them: Sums for the fast ones, and careful::Survey and careful::Terms.
struct PassSums {
  DoubleDouble sum[4];
  double low[2] = {infinity, infinity};

  METRIKOS_FN PassSums& operator+=(const PassSums& other) {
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

/// The sums of any number of blocks. Partials of disjoint ranges merge exactly, in any order.
struct Partial {
  ExactSum sum[4];
  double low[2] = {infinity, infinity};

  METRIKOS_FN void add(const PassSums& block) {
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

  PassSums rounded() const {
    return {{sum[0].rounded(), sum[1].rounded(), sum[2].rounded(), sum[3].rounded()}, {low[0], low[1]}};
  }
};

/// What decides whether a pass with vectors can be trusted.
struct Limits {
  double unit;       ///< relative error of a sum or a logarithm
  double floor;      ///< bounds what underflow can have changed in a sum
  double largest;    ///< totals above this may have overflowed inside a formula
  double tolerance;  ///< the contract's relative error
  bool f32_lanes;
};

/// A lane adds this many terms before their sum is added to an f64 total, which bounds Limits::unit.
template <class Lane>
constexpr Index run_length = sizeof(Lane) == 4 ? 16 : 64;

/// The unit is 64 roundings in f64, the worst case of a run. In f32 it is 4, the square root of a run's length,
/// since the roundings of many runs average out. The floor bounds what underflow costs each element. The
/// worst case is Hellinger's root of a product that underflows: about 2^-75 in f32 and 2^-537 in f64.
/// `largest` leaves room for a sum of weights times their logarithms.
/// Inputs in f32 are held to 1e-6 in f64 lanes, which is within their contract.
METRIKOS_FN Limits limits_of(bool f32_lanes, bool f32_input, Index size) {
  const auto n = static_cast<double>(size);
  return f32_lanes ? Limits{0x1p-22, n * 0x1p-70, 0x1p100, 1e-5, true}
                   : Limits{0x1p-47, n * 0x1p-530, 0x1p1000, f32_input ? 1e-6 : 1e-10, false};
}

}  // namespace metrikos::distributions
