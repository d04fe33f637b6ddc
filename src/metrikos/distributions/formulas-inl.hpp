// The fast formula of each metric, written once. Included in the namespace of each lane type.
//
// add() takes one step. estimate() turns the sums into the metric's core quantity (see present.hpp) with a
// bound on its error. No formula branches on the data: anything unusual shows in the sums, and certified()
// refuses them.

using distributions::Formula;
using distributions::Limits;
using distributions::Plan;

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

struct TotalsFormula {
  static constexpr int inputs = 2;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*unused*/) {
    accumulate(s.p, p);
    accumulate(s.q, q);
    keep_least(s.least, lesser(p, q));
  }
  /// The scale that matches q to p.
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*unused*/, V /*unused*/) {
    return {s.p / s.q, V(0)};
  }
};

struct EntropyFormula {
  static constexpr int inputs = 1;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V /*unused*/, V /*unused*/) {
    accumulate(s.p, p);
    keep_least(s.least, p);
    accumulate(s.term, p, log2_unchecked(p));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*unused*/, V /*unused*/) {
    const V scale = log2_unchecked(s.p) * V(ln2), value = scale - s.term / s.p * V(ln2);
    return {value, mul_add(magnitude(scale), V(2), value + V(1)), V(2 * log2_error)};
  }
};

struct CrossEntropyFormula {
  static constexpr int inputs = 2;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V unused) {
    TotalsFormula::add(s, p, q, unused);
    keep_least(s.guard, support_margin(p, q));
    accumulate(s.term, p, log2_unchecked(q));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*unused*/, V /*unused*/) {
    const V scale = log2_unchecked(s.q) * V(ln2), value = scale - s.term / s.p * V(ln2);
    return {value, mul_add(magnitude(scale), V(2), value + V(1)), V(2 * log2_error)};
  }
};

struct KlFormula {
  static constexpr int inputs = 2;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V unused) {
    TotalsFormula::add(s, p, q, unused);
    keep_least(s.guard, support_margin(p, q));
    accumulate(s.term, p, log2_ratio(at_least_tiny(p), q));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*unused*/, V /*unused*/) {
    const V scale = log2_ratio(s.p, s.q), value = (s.term / s.p - scale) * V(ln2);
    return {value, mul_add(magnitude(scale), V(1.5), magnitude(value) + V(3))};
  }
};

/// The midpoint is that of p and scale x q. When their sums differ by a fraction e, the result is off by e^2.
struct JsFormula {
  static constexpr int inputs = 2;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V unscaled, V scale) {
    const V q = unscaled * scale, middle = (p + q) * V(0.5);
    accumulate(s.p, p);
    accumulate(s.q, q);
    keep_least(s.least, lesser(p, unscaled));
    accumulate(s.term, p, log2_ratio(at_least_tiny(p), middle));
    accumulate(s.extra, q, log2_ratio(at_least_tiny(q), middle));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& plan, V /*unused*/) {
    const V gap = (s.p - s.q) / (s.p + s.q), square = gap * gap;
    const V value = plan.normalize ? mul_add(s.term / s.p + s.extra / s.q, V(ln2 / 2), square * V(0.5))
                                   : (s.term + s.extra) / (s.p + s.q) * V(ln2);
    const V size = mul_add(root(value + square), V(2), V(0.25));
    return {value, size, plan.normalize ? square * mul_add(value, V(2), square) : V(0)};
  }
};

struct HellingerFormula {
  static constexpr int inputs = 2;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V unused) {
    TotalsFormula::add(s, p, q, unused);
    accumulate(s.term, root(p * q));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*unused*/, V /*unused*/) {
    const V overlap = s.term / (root(s.p) * root(s.q));
    return {V(1) - overlap, overlap + V(0.25), if_less(overlap, V(2), V(0), V(infinity))};
  }
};

/// sum p (q/p)^t over the terms where neither weight is zero.
struct PowerFormula {
  static constexpr int inputs = 2;
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V t) {
    TotalsFormula::add(s, p, q, t);
    const V smaller = lesser(p, q);
    const V y = if_less(V(0), smaller, log2_ratio(q, p) * t, V(0));
    const V term = if_less(V(0), smaller, p * exp2_unchecked(y).value(), V(0));
    // Both weights must be normal and 2^y in range; below t = 0, a q of zero needs a p of zero.
    const V in_range =
        lesser(smaller - by_precision<V>(0x1p-120F, 0x1p-1000), by_precision<V>(120, 1000) - magnitude(y));
    keep_least(s.guard, if_less(V(0), smaller, in_range, if_less(t, V(0), V(0) - p, V(0))));
    accumulate(s.term, term);
    accumulate(s.extra, term, magnitude(y));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& plan, V floor) {
    const V scale = log2_ratio(s.p, s.q) * V(plan.t), value = (log2_ratio(s.term, s.p) + scale) * V(ln2);
    const V size = s.extra / s.term + magnitude(scale) + V(plan.t < 0 ? 2 - 2 * plan.t : 2);
    // Alpha needs exp(value), whose relative error is this absolute one.
    const V weight = plan.metric == distributions::Metric::alpha ? greater(value, V(1)) : V(1);
    return {value, size * weight, if_less(s.term, V(0x1p1000), floor / s.term, V(infinity))};
  }
};

/// Calls `body` with the formula's type.
template <class Body>
inline auto with_formula(Formula formula, Body&& body) {
  switch (formula) {
    case Formula::entropy: return body(EntropyFormula{});
    case Formula::cross_entropy: return body(CrossEntropyFormula{});
    case Formula::kl: return body(KlFormula{});
    case Formula::js: return body(JsFormula{});
    case Formula::hellinger: return body(HellingerFormula{});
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
