// The formulas for one lane: a GPU thread, or the scalar CPU path.
#pragma once

#include "metrikos/distributions/passes/careful_terms.hpp"
#include "metrikos/distributions/passes/unnormalise.hpp"
#include "metrikos/numerics/scalar_lanes.hpp"

namespace metrikos::scalar {
#include "metrikos/distributions/formulas-inl.hpp"
}

namespace metrikos::distributions {

/// Whether the formula has a Paired struct, so that pairwise calls can use panels.
template <class F>
constexpr bool has_factors = !std::is_void_v<typename F::Paired>;

/// The pass of this stage over a slice, given what its earlier passes have found.
template <class F>
METRIKOS_FN Pass pass_for(Stage stage, const Plan& plan, const scalar::Anchor<double>& anchor) {
  Pass pass = pass_of(plan, stage);
  if (!gives_values(stage)) pass.formula = Formula::totals;
  if (stage == Stage::fast) pass.parameter = scalar::fast_parameter<F>(anchor, plan);
  pass.sum_p = anchor.p;
  pass.sum_q = anchor.q;
  pass.peak_p = anchor.peak_p;
  pass.peak_q = anchor.peak_q;
  return pass;
}

/// The weight of a stored value. `peak` is the largest of its slice, if those are logarithms.
METRIKOS_FN double as_weight(const Pass& pass, double stored, double peak) {
  return pass.logs ? scalar::weight_of(stored, peak) : stored;
}

/// The sums of a vector pass, rounded, under their names.
METRIKOS_FN scalar::Sums<double> rounded_sums(const PassSums& s) {
  return {s.sum[0].value(), s.sum[1].value(), s.sum[2].value(), s.sum[3].value(), s.low[0], s.low[1]};
}

/// Calls `body` with the frame that scales the weights of a steady pass.
template <class F, class Body>
METRIKOS_FN double with_frame(const scalar::Anchor<double>& anchor, const Plan& plan, bool f32_lanes,
                              const Body& body) {
  return plan.logs ? body(scalar::LogFrame<double>::of(anchor, F::compares, plan.normalize, false))
                   : body(scalar::WeightFrame<double>::of(anchor, F::compares, plan.normalize, f32_lanes));
}

/// Updates `anchor` from the sums of a vector pass. Returns the slice's value, or NaN if it needs another pass.
template <class F>
METRIKOS_FN double settle(Stage stage, const scalar::Sums<double>& sums, scalar::Anchor<double>& anchor,
                          const Plan& plan, const Limits& limits) {
  using namespace scalar;
  if (stage != Stage::steady) {
    const double core = take_pass<F>(stage, sums, anchor, plan, limits);
    return stage == Stage::fast ? value_of_fast<F>(plan, core, sums.p, sums.q) : not_a_number;
  }
  const auto take = [&](const auto& frame) { return take_steady_pass<F>(sums, anchor, frame, plan, limits); };
  return value_of_steady<F>(plan, with_frame<F>(anchor, plan, limits.f32_lanes, take));
}

}  // namespace metrikos::distributions
