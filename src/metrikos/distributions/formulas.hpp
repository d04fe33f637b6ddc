// The formulas for one lane: a GPU thread, or the scalar CPU path.
#pragma once

#include "metrikos/distributions/careful_terms.hpp"
#include "metrikos/distributions/present.hpp"
#include "metrikos/numerics/scalar_lanes.hpp"

namespace metrikos::scalar {
#include "metrikos/distributions/formulas-inl.hpp"
}

namespace metrikos::distributions {

/// The value from a fast pass's sums, or NaN when it needs the careful pass.
template <class F>
METRIKOS_FN double fast_value(const Plan& plan, const scalar::Sums<double>& sums, const Limits& limits) {
  return scalar::present_fast<F>(plan, scalar::certified<F>(sums, plan, limits), sums.p, sums.q);
}

/// Takes what a step has summed of one slice. Gives its value, or NaN.
template <class F>
METRIKOS_FN double settle(Step step, const scalar::Sums<double>& sums, scalar::Anchor<double>& anchor,
                          const Plan& plan, const Limits& limits) {
  using namespace scalar;
  if (step != Step::steady) {
    const double core = take_step<F>(step, sums, anchor, plan, limits);
    return step == Step::fast ? present_fast<F>(plan, core, sums.p, sums.q) : not_a_number;
  }
  const auto take = [&](const auto& frame) { return take_steady_step<F>(sums, anchor, frame, plan, limits); };
  return present_steady<F>(
      plan, plan.logs ? take(LogFrame<double>::of(anchor, F::compares, plan.normalize, false))
                      : take(WeightFrame<double>::of(anchor, F::compares, plan.normalize, false)));
}

inline double fast_value(const Plan& plan, const scalar::Sums<double>& sums, const Limits& limits) {
  return scalar::with_formula(plan.formula,
                              [&](auto f) { return fast_value<decltype(f)>(plan, sums, limits); });
}

}  // namespace metrikos::distributions
