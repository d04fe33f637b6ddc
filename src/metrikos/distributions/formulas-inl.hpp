// What the files in formulas/ share. Included, with them, in the namespace of each lane type.
//
// A formula computes a core quantity of the normalised inputs, usually the metric in nats. Its struct has:
//
//   Fast     add() takes one element in each lane and never branches on the data: anything unusual shows in the
//            sums. estimate() gives the core quantity from the sums, with a bound on its error.
//   Steady   add_steadily() and estimate_steadily() are the same for the pairs of steady-inl.hpp. They run when
//            the bound is too wide, so their terms must not cancel. sum_as_given() is for weights that are not
//            normalised. A formula without this step is right, but slow where the fast one fails.
//   Careful  add_carefully() takes one element, and careful_core() gives the core quantity. They run last, so
//            their terms must neither cancel nor overflow.
//   Paired   An optional struct, for panels.hpp. left() and right() give the factors of a probability of p and
//            of q, row_term() a term of the sum that needs one row only, such as its entropy, and estimate()
//            the core quantity from the pair's sum, which may be off by `slack`, and the two rows'.
//   Final    unnormalise() undoes the normalisation, and finish() turns the core quantity into the metric.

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
using distributions::VectorStages;

#include "metrikos/distributions/passes/steady-inl.hpp"

template <class V>
struct Sums {
  V p, q, term, extra;
  V least;  ///< negative when a weight is
  V guard;  ///< negative when a term was outside the formula's domain

  // An implicit constructor would not be compiled for the vector target.
  METRIKOS_FN Sums() : p(0), q(0), term(0), extra(0), least(infinity), guard(infinity) {}
  METRIKOS_FN Sums(V p, V q, V term, V extra, V least, V guard)
      : p(p), q(q), term(term), extra(extra), least(least), guard(guard) {}
};

/// The absolute error is at most size x Limits::unit + bias. A sum errs by a unit of the sum of its terms'
/// magnitudes, a logarithm by a unit of itself, and the logarithm of a sum by one unit more. `size` adds those
/// up.
template <class V>
struct Estimate {
  V value, size, bias = V(0);
};

/// The relative error of a steady sum, in Limits::unit. Its terms share a sign, so the sum's relative error is
/// that of a term. This allows a term 32 roundings in f32, for its division, its series and the scaling of its
/// weights.
constexpr double steady_units = 8;

/// One rounding, in Limits::unit: a quarter in f32, and less in f64.
constexpr double one_rounding = 0.25;

/// The usual parts of a formula's Paired.
struct PairedDefaults {
  struct Product {
    static constexpr bool is_light = true;  ///< the sums of several rows fit in registers at once
    template <class V>
    METRIKOS_FN static void add(V& sum, V left, V right) {
      sum = mul_add(left, right, sum);
    }
  };
  template <class V>
  METRIKOS_FN static V left(V share, double /*t*/) {
    return share;
  }
  template <class V>
  METRIKOS_FN static V row_term(V /*share*/) {
    return V(0);
  }
  template <class V>
  METRIKOS_FN static V finish(V core) {
    return core;
  }
  /// The core quantity of two nearly equal rows, over their KL divergence.
  METRIKOS_FN static double per_nat(double /*t*/) { return 1; }
};

/// Stands for the infinite factor of a q of zero, so that its product with a p of zero is 0.
constexpr double unsupported_factor = 0x1p1000;

/// -log2 of a probability.
template <class V>
METRIKOS_FN V surprisal_factor(V share) {
  return if_less(V(0), share, V(0) - log2_by_division(share), V(unsupported_factor));
}

/// Infinity if some p has a q of zero. A positive left factor is above 2^-700, so its product with
/// unsupported_factor is above 2^300. The left factors sum to at most 1, and any other right one is below
/// 2^250.
template <class V>
METRIKOS_FN V infinite_if_unsupported(V sum, V value) {
  return if_less(V(0x1p280), sum, V(infinity), value);
}

struct FormulaDefaults {
  using Paired = void;
  /// Whether add() needs q scaled to the sum of p. Its parameter is then that scale, and otherwise Plan::t.
  static constexpr bool matches_sums = false;
  /// The most careful passes that it needs: one to survey the weights, and one for the terms.
  static constexpr int careful_passes = 2;
  static constexpr double lowest_order = -1e100;
  static constexpr Operations operations = {};
  /// Whether the term is p times a logarithm. add() then has a twin in two halves, start() and end(), which a
  /// CPU runs for different elements at once; and log_of_logs() gives that logarithm from those of the
  /// weights.
  static constexpr bool is_mean_log = false;
  /// Whether that logarithm is of q, or of p/q. A guard of -infinity then proves that the value is infinite.
  static constexpr bool takes_log_of_q = false;
  /// Whether the steady terms compare p with q. The second of the Sums is then that of their differences.
  static constexpr bool compares = true;
  /// The steady estimate's unit, in that of the core quantity. It joins the base, so whole bits stay whole.
  static constexpr double steady_unit = 1;
  /// Whether the value is infinite when some p has a q of zero.
  static constexpr bool needs_support(double /*t*/) { return false; }
  /// Adjusts the plan for the order, which is 0 for a metric that takes none.
  static void configure(Plan& /*plan*/, double /*order*/) {}
  METRIKOS_FN static double finish(const Plan& /*plan*/, double core) { return core; }

  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& /*sums*/, const Pair& /*pair*/, V /*t*/) {}
  /// `total` is the sum of q, in the scale of the pairs.
  template <class V>
  METRIKOS_FN static Estimate<V> estimate_steadily(const Sums<V>& /*sums*/, V /*total*/, const Plan& /*plan*/,
                                                   V /*floor*/) {
    return {V(not_a_number), V(0)};
  }
  /// The same for weights that are not normalised. The result is in the scale of the pairs.
  template <class V>
  METRIKOS_FN static Estimate<V> sum_as_given(const Sums<V>& /*sums*/, V /*floor*/) {
    return {V(not_a_number), V(0)};
  }
};

/// Keeps a logarithm finite at zero. Limits::floor allows for what this adds.
template <class V>
METRIKOS_FN V at_least_tiny(V p) {
  return greater(p, by_precision<V>(0x1p-100F, 0x1p-900));
}

/// Negative when q is zero or vanishing beside p: under 2^-48 of it in f32, or 2^-400 in f64. Otherwise a
/// subnormal q has a p too small to matter.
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

/// The guard is -infinity only if some p has a q of zero, or a weight is bad.
template <class S, class V>
METRIKOS_FN void add_weights_and_support(S& s, V p, V q) {
  const V unsupported = if_less(V(0), p, by_precision<V>(-infinity, -infinity), V(0));
  add_weights(s, p, q);
  keep_least(s.guard, if_less(V(0), q, support_margin(p, q), unsupported));
}

/// A cheaper form for start(). A negative guard does not tell whether a q is vanishing, zero or negative, so
/// the block is then given to SupportFormula.
template <class S, class V>
METRIKOS_FN void add_weights_and_margin(S& s, V p, V q) {
  accumulate(s.p, p);
  accumulate(s.q, q);
  keep_least(s.least, p);
  keep_least(s.guard, support_margin(p, q));
}

/// The mean of -log(x/total) under p, when the terms are p log2(x). The terms' mean magnitude is at most
/// value + |scale|. The logarithm of the total adds |scale| + 1. Both logarithms are biased.
template <class V>
METRIKOS_FN Estimate<V> mean_surprisal(const Sums<V>& s, V total) {
  const V scale = log2_unchecked(total) * V(ln2), value = scale - s.term / s.p * V(ln2);
  return {value, mul_add(magnitude(scale), V(2), value + V(1)), V(2 * log2_error)};
}

template <class S, class Pair>
METRIKOS_FN void add_difference(S& s, const Pair& pair) {
  accumulate(s.p, pair.p);
  accumulate(s.q, pair.difference);
}

/// In a steady pass the guard is negative only when some p has a q of zero.
template <template <class> class Pair, class S, class V>
METRIKOS_FN void check_support(S& s, const Pair<V>& pair) {
  keep_least(s.guard, if_less(V(0), pair.has_q, V(0), V(0) - pair.has_p));
}

template <class V>
METRIKOS_FN Estimate<V> infinite_without_support(const Sums<V>& s, const Estimate<V>& estimate) {
  return {if_less(s.guard, V(0), V(infinity), estimate.value), if_less(s.guard, V(0), V(0), estimate.size),
          if_less(s.guard, V(0), V(0), estimate.bias)};
}

/// The steady step of -sum p log q, in bits. Beside a weight that is nearly the whole sum, the others would be
/// lost to rounding. So the expected total is subtracted from a q above 3/4 of it, and the sum of q then gives
/// the error of that total directly.
struct SurprisalFormula : FormulaDefaults {
  static constexpr bool compares = false;
  static constexpr double steady_unit = ln2;

  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& s, const Pair& pair, V /*t*/) {
    const V term = pair.p * pair.surprisal();
    accumulate(s.p, pair.p);
    accumulate(s.q, if_less(pair.total * V(0.75), pair.q, pair.q - pair.total, pair.q));
    accumulate(s.term, term);
    accumulate(s.extra, magnitude(term));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate_steadily(const Sums<V>& s, V total, const Plan& /*plan*/,
                                                   V /*floor*/) {
    const V shortfall = if_less(s.q, total * V(0.5), s.q, s.q - total) / total;
    const V value = mul_add(shortfall, V(1 / ln2), s.term / s.p);
    return infinite_without_support(s, {value, mul_add(s.extra / s.p, V(steady_units), magnitude(shortfall))});
  }
  template <class V>
  METRIKOS_FN static Estimate<V> sum_as_given(const Sums<V>& s, V /*floor*/) {
    return infinite_without_support(s, {s.term, s.extra * V(steady_units / 2)});  // nothing is divided by a sum
  }
};

/// Finds the largest of each input's logarithms.
struct PeaksFormula : FormulaDefaults {
  static constexpr int inputs = 2;

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V x, V y, V /*parameter*/) {
    keep_least(s.least, V(0) - x);
    keep_least(s.guard, V(0) - y);
  }
};

/// Sums the weights, and finds whether some p has a q of zero.
struct SupportFormula : FormulaDefaults {
  static constexpr int inputs = 2;

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights_and_support(s, p, q);
  }
};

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

inline bool is_log_of_q_taken(Formula formula) {
  return with_formula(formula, [](auto f) { return decltype(f)::takes_log_of_q; });
}

/// The core quantity where the sums prove it to be within the tolerance, and NaN elsewhere.
template <class F, class V>
METRIKOS_FN V certified(const Sums<V>& s, const Estimate<V>& estimate, const Plan& plan, const Limits& limits) {
  const V floor = V(limits.floor), refused = V(not_a_number), q = F::inputs == 2 ? s.q : s.p;
  const V error = mul_add(estimate.size, V(limits.unit), estimate.bias + floor / lesser(s.p, q));
  V value = if_less(error, magnitude(estimate.value) * V(limits.tolerance), estimate.value, refused);
  value = if_less(s.guard, V(0), refused, value);
  if (F::takes_log_of_q && !plan.logs)  // a finite logarithm may have a weight of zero
    value = if_less(V(-infinity), s.guard, value, if_less(V(0), q, V(infinity), refused));
  value = if_less(s.least, V(0), refused, value);
  return if_less(s.p + q, V(limits.largest), value, refused);
}

/// Keeps the sums of a fast pass for a steady one. They are NaN unless the weights are valid.
template <class F, class V>
METRIKOS_FN void take_sums(Anchor<V>& anchor, const Sums<V>& s) {
  const V q = F::inputs == 2 ? s.q : s.p, nan = V(not_a_number);
  const V least = F::inputs == 2 ? s.least : if_unordered(s.term, s.term, V(-1), s.least);
  const V valid = if_less(s.p + q, V(infinity), if_less(least, V(0), V(0), lesser(s.p, q)), V(0));
  anchor.p = if_less(V(0), valid, s.p, nan);
  anchor.q = if_less(V(0), valid, q, nan);
}

/// Like certified(), for a steady pass in a frame of this scale and total. The result is in F::steady_unit.
template <class F, class V>
METRIKOS_FN V certified_steadily(const Sums<V>& s, V scale, V total, const Plan& plan, const Limits& limits) {
  const V floor = V(limits.floor), refused = V(not_a_number);
  const Estimate<V> estimate =
      plan.normalize ? F::estimate_steadily(s, total, plan, floor) : F::sum_as_given(s, floor);
  const V error = mul_add(estimate.size, V(limits.unit), estimate.bias);
  // Inputs that are proportional leave only rounding, of which no relative error can be asked.
  const V negligible = plan.normalize ? V(0x1p-140) : V(0x1p-1022);
  V value = if_less(error, mul_add(magnitude(estimate.value), V(limits.tolerance), negligible), estimate.value,
                    refused);
  if (plan.normalize) value = if_less(magnitude(value), error, V(0), value);
  // That does not excuse what underflow has cost.
  value =
      if_less((magnitude(estimate.value) + estimate.size) * V(limits.tolerance), estimate.bias, refused, value);
  if (!plan.normalize) return value / scale;
  if (plan.formula != Formula::power) value = if_less(value, V(0), V(0), value);
  return if_less(V(0), scale, value, refused);
}

template <class F, class V>
METRIKOS_FN V factor_of(V share, bool as_second, double t) {
  if (as_second) return F::Paired::right(share, t);
  return F::Paired::left(share, t);
}

/// The value of a pair of prepared rows, or NaN if its bound is too wide. `row_a` and `row_b` are their sums of
/// row_term(), and `slack` bounds any error of `sum` beyond that of a sum in f64. For weights as given it is
/// only the core quantity, which AsGiven finishes.
template <class F, class V>
METRIKOS_FN V value_of_pair(V sum, V slack, V row_a, V row_b, const Plan& plan, const Limits& limits) {
  // The contract allows 1e-6 where the sum of (sqrt p - sqrt q)^2 is below this. The core quantity over
  // per_nat() is at least that sum.
  constexpr double nearly_equal = 1e-4, tolerance_if_so = 1e-7;
  const V row_p = plan.swapped ? copy_of(row_b) : copy_of(row_a);
  const V row_q = plan.swapped ? copy_of(row_a) : copy_of(row_b);
  const Estimate<V> estimate = F::Paired::estimate(sum, row_p, row_q, plan, slack);
  const V error = mul_add(estimate.size, V(limits.unit), mul_add(row_a + row_b, V(0), estimate.bias));
  const V tolerance =
      if_less(magnitude(estimate.value), V(nearly_equal * F::Paired::per_nat(plan.t)),
              V(limits.tolerance > tolerance_if_so ? limits.tolerance : tolerance_if_so), V(limits.tolerance));
  const V core = if_less(error, magnitude(estimate.value) * tolerance, estimate.value, V(not_a_number));
  if (!plan.normalize) return copy_of(core);
  return F::Paired::finish(core) * V(plan.factor);
}

template <class F>
METRIKOS_FN double value_of_steady(const Plan& plan, double core) {
  return F::finish(plan, core) * (F::steady_unit * plan.factor) + 0.0;
}

/// The value that the caller asked for, in their base.
template <class F>
METRIKOS_FN double value_of_core(const Plan& plan, double core) {
  return F::finish(plan, core) * plan.factor + 0.0;  // the addition turns -0 into 0
}

/// The same from a fast pass, whose weights sum to `p` and `q`. NaN when it needs the careful pass.
template <class F>
METRIKOS_FN double value_of_fast(const Plan& plan, double core, double p, double q) {
  if (plan.normalize) return value_of_core<F>(plan, core);
  const Rescaled given = F::unnormalise(plan, core, distributions::scales_of(p, q));
  return given.keeps_accuracy ? value_of_core<F>(plan, given.core) : not_a_number;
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

#include "metrikos/distributions/passes/settle-inl.hpp"
