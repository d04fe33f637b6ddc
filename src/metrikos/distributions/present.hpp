// From a formula's core quantity to the value that the caller asked for.
#pragma once

#include <cmath>

#include "metrikos/distributions/pass.hpp"

namespace metrikos::distributions {

/// The sums of the weights, as the formula saw them.
struct Scales {
  double p, q, log_p, log_q, log_ratio;
};

METRIKOS_FN Scales scales_of(double p, double q) {
  return {p, q, std::log(p), std::log(q), std::log(p) - std::log(q)};
}

/// The core quantity is that of the normalised inputs: the metric in nats, the square of the Hellinger
/// distance, or the logarithm of the power sum.
METRIKOS_FN double present(const Plan& plan, double core) {
  if (plan.metric == Metric::hellinger) core = std::sqrt(core);
  if (plan.metric == Metric::alpha && plan.formula == Formula::power) core = std::expm1(core);
  return core * plan.factor + 0.0;  // the addition turns -0 into 0
}

/// The core quantity of the inputs as given, from that of the normalised ones.
METRIKOS_FN double as_given(const Plan& plan, double core, const Scales& s) {
  switch (plan.formula) {
    case Formula::entropy: return s.p * (core - s.log_p);
    case Formula::cross_entropy: return s.p * (core - s.log_q);
    case Formula::kl: return s.p * (core + s.log_ratio);
    case Formula::js: return (s.p / 2 + s.q / 2) * core;
    case Formula::hellinger: {
      const double gap = std::sqrt(greater(s.p, s.q)) * std::expm1(-std::fabs(s.log_ratio) / 2);
      return gap * gap / 2 + std::sqrt(s.p) * std::sqrt(s.q) * core;
    }
    default: return core + s.log_p - plan.t * s.log_ratio;
  }
}

/// Whether scaling back leaves the relative error of a fast pass about as it was.
METRIKOS_FN bool survives_scaling(const Plan& plan, double core, double given, const Scales& s) {
  if (plan.formula == Formula::js || plan.formula == Formula::hellinger) return true;
  return std::fabs(given) >= 0.5 * std::fabs(plan.formula == Formula::power ? core : core * s.p);
}

/// The value from a fast pass's core quantity and sums, or NaN when it needs the careful pass.
METRIKOS_FN double present_fast(const Plan& plan, double core, double p, double q) {
  if (plan.normalize) return present(plan, core);
  const Scales scales = scales_of(p, q);
  const double given = as_given(plan, core, scales);
  return survives_scaling(plan, core, given, scales) ? present(plan, given) : not_a_number;
}

}  // namespace metrikos::distributions
