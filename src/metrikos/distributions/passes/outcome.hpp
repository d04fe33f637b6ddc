// The result for one distribution: its value, or the first flaw in its weights.
#pragma once

#include "metrikos/core/portable.hpp"
#include "metrikos/distributions/metric.hpp"

namespace metrikos::distributions {

enum class Flaw { nan, infinite, negative, all_zero, none };

struct Outcome {
  double value = not_a_number;
  Flaw flaw = Flaw::none;
  int input = 0;  ///< the flawed one, in the caller's order
  Index index = 0;

  /// A flaw as one number below 2^53, so that a minimum over threads or ranks finds the first.
  METRIKOS_FN Index key() const { return 8 * index + Index{4} * input + static_cast<int>(flaw); }
  METRIKOS_FN static Outcome from_key(Index key) {
    return {not_a_number, static_cast<Flaw>(key % 4), static_cast<int>(key / 4 % 2), key / 8};
  }

  METRIKOS_FN bool is_error(const Plan& plan) const {
    return flaw != Flaw::none && !(flaw == Flaw::all_zero && plan.empty_is_nan);
  }
};

}  // namespace metrikos::distributions
