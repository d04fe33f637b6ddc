// What the files in formulas/ share. Included, with them, in the namespace of each lane type.
//
// A formula computes a core quantity of the normalised inputs, usually the metric in nats. Its struct has:
//
//   Fast     add() takes one element in each lane and never branches on the data: anything unusual shows in the
//            sums. estimate() gives the core quantity from the sums, with a bound on its error.
//   Careful  add_carefully() takes one element, and careful_core() gives the core quantity. They run when the
//            bound is too wide, so their terms must neither cancel nor overflow.
//   Final    as_given() undoes the normalisation, and finish() turns the core quantity into the metric.

namespace careful = distributions::careful;
using careful::Element;
using careful::Terms;
using distributions::Formula;
using distributions::Limits;
using distributions::Operations;
using distributions::Pass;
using distributions::Plan;
using distributions::Rescaled;
using distributions::Scales;
using distributions::shifted;
using distributions::Stage;

struct FormulaDefaults {
  /// Whether add() needs q scaled to the sum of p. Its parameter is then that scale, and otherwise Plan::t.
  static constexpr bool matches_sums = false;
  /// At most: one to survey the weights, and one for the terms.
  static constexpr int careful_passes = 2;
  static constexpr double lowest_order = -1e100;
  static constexpr Operations operations = {};
  /// Adjusts the plan for the order, which is 0 for a metric that takes none.
  static void configure(Plan& /*plan*/, double /*order*/) {}
  METRIKOS_FN static double finish(const Plan& /*plan*/, double core) { return core; }
};

template <class V>
struct Sums {
  V p, q, term, extra;
  V least;  ///< negative when a weight is
  V guard;  ///< negative when a term was outside the formula's domain

  // An implicit constructor would not be compiled for the vector target.
  METRIKOS_FN Sums() : p(0), q(0), term(0), extra(0), least(0), guard(0) {}
  METRIKOS_FN Sums(V p, V q, V term, V extra, V least, V guard)
      : p(p), q(q), term(term), extra(extra), least(least), guard(guard) {}
};

/// The absolute error is at most size x Limits::unit + bias.
template <class V>
struct Estimate {
  V value, size, bias = V(0);
};

template <class V>
METRIKOS_FN V at_least_tiny(V p) {
  return greater(p, by_precision<V>(0x1p-100F, 0x1p-900));
}

/// Negative when q is zero or vanishing beside p. Otherwise a subnormal q has a p too small to matter.
template <class V>
METRIKOS_FN V support_margin(V p, V q) {
  return mul_sub(q, by_precision<V>(0x1p48F, 0x1p400), p);
}

template <class S, class V>
METRIKOS_FN void add_weights(S& s, V p, V q) {
  accumulate(s.p, p);
  accumulate(s.q, q);
  keep_least(s.least, lesser(p, q));
}

/// The mean of -log(x/total) under p, when the terms are p log2(x).
template <class V>
METRIKOS_FN Estimate<V> mean_surprise(const Sums<V>& s, V total) {
  const V scale = log2_unchecked(total) * V(ln2), value = scale - s.term / s.p * V(ln2);
  return {value, mul_add(magnitude(scale), V(2), value + V(1)), V(2 * log2_error)};
}

#include "metrikos/distributions/formulas/all-inl.hpp"

/// Calls `body` with the formula's struct.
template <class Body>
inline auto with_formula(Formula formula, Body&& body) {
  switch (formula) {
#define METRIKOS_ROW(id, Struct, ...) \
  case Formula::id: return body(Struct{});
    METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_SKIP_ROW)
#undef METRIKOS_ROW
    case Formula::power: return body(PowerFormula{});
    case Formula::totals: break;
  }
  return body(TotalsFormula{});
}

/// The core quantity where the sums prove it to be within the tolerance, and NaN elsewhere.
template <class F, class V>
METRIKOS_FN V certified(const Sums<V>& s, const Plan& plan, const Limits& limits) {
  const V floor = V(limits.floor), refused = V(not_a_number), q = F::inputs == 2 ? s.q : s.p;
  const Estimate<V> estimate = F::estimate(s, plan, floor);
  const V error = mul_add(estimate.size, V(limits.unit), estimate.bias + floor / lesser(s.p, q));
  V value = if_less(error, magnitude(estimate.value) * V(limits.tolerance), estimate.value, refused);
  value = if_less(lesser(s.least, s.guard), V(0), refused, value);
  return if_less(s.p + q, V(limits.largest), value, refused);
}

/// The value that the caller asked for, in their base.
template <class F>
METRIKOS_FN double present(const Plan& plan, double core) {
  return F::finish(plan, core) * plan.factor + 0.0;  // the addition turns -0 into 0
}

/// The same from a fast pass, whose weights sum to `p` and `q`. NaN when it needs the careful pass.
template <class F>
METRIKOS_FN double present_fast(const Plan& plan, double core, double p, double q) {
  if (plan.normalize) return present<F>(plan, core);
  const Rescaled given = F::as_given(plan, core, distributions::scales_of(p, q));
  return given.keeps_accuracy ? present<F>(plan, given.core) : not_a_number;
}

/// Adds the sums of a run of elements to f64 totals.
template <class T, class V>
METRIKOS_FN void end_run(Sums<T>& total, const Sums<V>& run) {
  accumulate_wide(total.p, run.p);
  accumulate_wide(total.q, run.q);
  accumulate_wide(total.term, run.term);
  accumulate_wide(total.extra, run.extra);
}

template <class V>
METRIKOS_FN void start_run(Sums<V>& run) {
  run.p = run.q = run.term = run.extra = V(0);
}
