// What the CPU's and the device's passes along an axis share.
#pragma once

#include "metrikos/core/shape.hpp"
#include "metrikos/distributions/careful.hpp"

namespace metrikos::distributions {

/// A fast pass in f64 lanes writes a value for each slice, or NaN where the careful pass is needed.
template <class Real>
struct AxisPass {
  Plan plan;
  Limits limits;
  AxisShape shape;
  const Real *p, *q;
  double* values;
  double common_parameter;  ///< for the formula's add(), unless `scaled`
  bool scaled;              ///< `values` holds the scale of q for each slice, and is then overwritten

  METRIKOS_FN double parameter(Index slice) const { return scaled ? values[slice] : common_parameter; }
};

/// The flat index of a slice's first element. The others follow `shape.inner` apart.
METRIKOS_FN Index offset_of(const AxisShape& shape, Index slice) {
  if (shape.inner == 1) return slice * shape.length;
  return shape.outer == 1 ? slice : slice / shape.inner * shape.length * shape.inner + slice % shape.inner;
}

constexpr Index no_flaw = std::numeric_limits<Index>::max();

/// The key of a slice's flaw, with its index in the whole array, or no_flaw.
METRIKOS_FN Index flaw_key(const Plan& plan, const AxisShape& shape, Index slice, careful::Outcome outcome) {
  outcome.index = offset_of(shape, slice) + outcome.index * shape.inner;
  return outcome.is_error(plan) ? outcome.key() : no_flaw;
}

/// Calls `run(pass)` for each fast pass that the plan needs. Only the last gives the metric.
template <class Real, class Run>
void run_fast_passes(AxisPass<Real> pass, const Run& run) {
  if (matches_sums(pass.plan.formula) && pass.plan.normalize) {
    AxisPass<Real> totals = pass;
    totals.plan.formula = Formula::totals;
    totals.plan.factor = 1;
    run(totals);
    pass.scaled = true;
  }
  run(pass);
}

}  // namespace metrikos::distributions
