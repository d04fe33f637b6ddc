// From the core quantity of normalised inputs to that of the inputs as given.
#pragma once

#include <cmath>

#include "metrikos/distributions/passes/pass.hpp"

namespace metrikos::distributions {

/// The sums of the weights, as the formula saw them.
struct Scales {
  double p, q, log_p, log_q, log_ratio;
};

METRIKOS_FN Scales scales_of(double p, double q) {
  return {p, q, std::log(p), std::log(q), std::log(p) - std::log(q)};
}

struct Rescaled {
  double core;
  bool keeps_accuracy;  ///< whether the relative error of a fast pass is about what it was
};

/// scale (core + shift). The sum may cancel.
METRIKOS_FN Rescaled shifted(double core, double shift, double scale) {
  return {scale * (core + shift), std::fabs(core + shift) >= 0.5 * std::fabs(core)};
}

}  // namespace metrikos::distributions
