#include "metrikos/distributions/passes/whole.hpp"

#include "metrikos/core/error.hpp"
#include "metrikos/distributions/passes/careful.hpp"
#include "metrikos/distributions/passes/kl_blocks.hpp"

namespace metrikos::distributions {
namespace {

/// sum p / sum q, for a formula that scales q to the sum of p. Inputs whose first block sums to at
/// most 1 are taken to be normalised, which saves a pass. A wrong guess costs a steady one.
double estimate_ratio(Pass totals, const Extent& extent, const SliceSweep& sweep) {
  totals.first_block_only = true;
  scalar::Sums<double> sums = rounded_sums(sweep(totals));
  if (extent.size > block_size) {
    if (sums.p < 1.001 && sums.q < 1.001 && !totals.logs) return 1;
    totals.first_block_only = false;
    sums = rounded_sums(sweep(totals));
  }
  const double ratio = sums.p / sums.q;
  return ratio > 0x1p-60 && ratio < 0x1p60 ? ratio : 1;
}

/// The result of the vector passes in one precision.
struct Attempt {
  double value = not_a_number;
  bool has_nan = false;  ///< among the weights, so that no other pass with vectors could help
};

/// settle(), for the merged sums of blocks.
template <class F>
double settle_blocks(Stage stage, const PassSums& merged, scalar::Anchor<double>& anchor, const Plan& plan,
                     const Limits& limits) {
  const scalar::Sums<double> sums = rounded_sums(merged);
  if (stage != Stage::fast || plan.formula != Formula::kl) return settle<F>(stage, sums, anchor, plan, limits);
  scalar::take_sums<F>(anchor, sums);
  return scalar::value_of_fast<F>(plan, kl_blocks::certified(merged, plan, limits), sums.p, sums.q);
}

template <class F>
Attempt run_vector_passes(const Plan& plan, const Extent& extent, bool f32_lanes, const SliceSweep& sweep) {
  const auto in_lane_precision = [&](double x) { return f32_lanes ? static_cast<float>(x) : x; };
  scalar::Anchor<double> anchor = {};
  for (const Stage stage : VectorStages(plan, F::matches_sums, extent.thorough)) {
    if (stage == Stage::steady) {
      anchor = {in_lane_precision(anchor.p), in_lane_precision(anchor.q), anchor.peak_p, anchor.peak_q};
      const double scale =
          with_frame<F>(anchor, plan, f32_lanes, [](const auto& frame) { return frame.scale; });
      if (std::isnan(anchor.p + scale)) break;  // the pass could prove nothing
    }
    Pass pass = pass_for<F>(stage, plan, anchor);
    pass.f32_lanes = f32_lanes;
    pass.thorough = extent.thorough;
    if (stage == Stage::totals && !extent.thorough) {
      anchor = {estimate_ratio(pass, extent, sweep), 1, anchor.peak_p, anchor.peak_q};
      continue;
    }
    Limits limits = limits_of(f32_lanes, extent.is_f32, extent.size);
    if (stage == Stage::fast && plan.logs && extent.is_f32) limits.unit = scalar::exp2_error;
    const PassSums merged = sweep(pass);
    if (const double value = settle_blocks<F>(stage, merged, anchor, plan, limits); !std::isnan(value))
      return {value};
    scalar::Sums<double> sums = rounded_sums(merged);
    if (stage != Stage::steady && !plan.logs && std::isnan(sums.p + sums.q) && !(sums.least < 0))
      return {not_a_number, true};
    if (stage == Stage::fast && F::matches_sums) {  // the totals were only estimated, and q was scaled
      sums.q /= in_lane_precision(pass.parameter);
      scalar::take_sums<F>(anchor, sums);
    }
  }
  return {};
}

Index require_elements(const Inputs& inputs) {
  const Index size = element_count(inputs.shape);
  if (size == 0) throw InputError(inputs.names[0] + " is empty");
  return size;
}

}  // namespace

Outcome evaluate_slice(const Plan& plan, const Extent& extent, const SliceSweep& sweep) {
  for (const bool f32_lanes : {true, false}) {
    if (f32_lanes && (!extent.is_f32 || plan.logs || extent.thorough)) continue;
    const Attempt attempt = scalar::with_formula(
        plan.formula, [&](auto f) { return run_vector_passes<decltype(f)>(plan, extent, f32_lanes, sweep); });
    if (!std::isnan(attempt.value) || (attempt.has_nan && plan.nan == NanPolicy::propagate))
      return {attempt.value};
    if (attempt.has_nan) break;
  }
  return careful::evaluate(plan, sweep);
}

double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const Sweep& sweep) {
  return evaluate(plan, precision, inputs, [&](const Pass& pass) { return sweep(pass).rounded(); });
}

double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const SliceSweep& sweep) {
  const Index size = require_elements(inputs);
  const Outcome outcome =
      evaluate_slice(plan, {size, precision == Precision::f32, size <= thorough_size}, sweep);
  if (outcome.is_error(plan)) reject(outcome, inputs);
  return outcome.value;
}

Total total_weight(const Inputs& inputs, const Sweep& sweep) {
  require_elements(inputs);
  const scalar::Sums<double> sums = rounded_sums(sweep(Pass{Stage::totals}).rounded());
  if (sums.least >= 0 && sums.p > 0 && sums.p < infinity) return careful::split({sums.p, 0});
  evaluate(make_plan({}), Precision::f64, inputs, sweep);  // throws unless the sum merely overflowed
  PassSums survey = sweep(Pass{Stage::survey}).rounded();
  return careful::Survey(survey).total(0);
}

}  // namespace metrikos::distributions
