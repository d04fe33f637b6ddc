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

inline double fast_value(const Plan& plan, const scalar::Sums<double>& sums, const Limits& limits) {
  return scalar::with_formula(plan.formula,
                              [&](auto f) { return fast_value<decltype(f)>(plan, sums, limits); });
}

}  // namespace metrikos::distributions
