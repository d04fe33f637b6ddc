// The histogram that all teams add to.
#pragma once

#include "metrikos/core/launch.hpp"
#include "metrikos/numerics/double_double.hpp"

namespace metrikos::points::device {

/// A plain sum of weights is spilled into a compensated one after this many pairs, which bounds its rounding
/// error. It divides 2^32, so a counter may wrap.
constexpr unsigned most_terms = 2048;

struct Totals {
  unsigned long long* pairs;
  DoubleDouble* weights;  ///< null if there are none

  /// Weights gather in the low part, which takes one atomic that nothing waits for.
  METRIKOS_FN void add(int slot, unsigned long long count, double weight) const {
    if (weights != nullptr) simt::atomic_add(&weights[slot].low, weight);
    const unsigned long long before = simt::atomic_add(pairs + slot, count);
    if (weights == nullptr || before % most_terms + count < most_terms) return;
    const double run = simt::atomic_swap(&weights[slot].low, 0);
    // The old sum tells what the addition has rounded away.
    DoubleDouble repeated{simt::atomic_add(&weights[slot].high, run), 0};
    simt::atomic_add(&weights[slot].low, (repeated += run).low);
  }
};

/// Moves the pairs of two patches from where a launch counted them to the blocks of slots that they belong in.
struct Fold {
  Totals totals;
  Index from, to[3];  ///< where blocks start; -1 for none

  KOKKOS_INLINE_FUNCTION void operator()(Index slot) const {
    METRIKOS_UNROLL
    for (const Index block : to) {
      if (block < 0) continue;
      totals.pairs[block + slot] += totals.pairs[from + slot];
      if (totals.weights != nullptr) totals.weights[block + slot] += totals.weights[from + slot];
    }
    totals.pairs[from + slot] = 0;
    if (totals.weights != nullptr) totals.weights[from + slot] = {};
  }
};

}  // namespace metrikos::points::device
