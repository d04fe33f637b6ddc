// The power sum, sum p (q/p)^t over the elements where neither weight is zero, and the two metrics made from
// it. The core quantity is its logarithm.

struct PowerFormula : FormulaDefaults {
  static constexpr int inputs = 2, careful_passes = 3;
  static constexpr Operations operations = {10, 0, 1, 1};
  static constexpr bool needs_support(double t) { return t < 0; }

  /// The result is the logarithm of a sum, less 1 - t times that of the sum of p and t times that of q. So the
  /// three sums cost 1 + |1 - t| + |t| units, and t is at most 1/2.
  METRIKOS_FN static double units_of_sums(double t) { return t < 0 ? 2 - 2 * t : 2; }

  /// Alpha needs exp(value), whose relative error is the absolute error of the value.
  template <class V>
  METRIKOS_FN static V magnification(const Plan& plan, V value) {
    return plan.metric == distributions::Metric::alpha ? greater(value, V(1)) : V(1);
  }

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V t) {
    add_weights(s, p, q);
    const V smaller = lesser(p, q);
    const V y = if_less(V(0), smaller, log2_ratio(q, p) * t, V(0));
    const V term = if_less(V(0), smaller, p * exp2_unchecked(y).value(), V(0));
    // Both weights must be normal and 2^y in range; below t = 0, a q of zero needs a p of zero.
    const V in_range =
        lesser(smaller - by_precision<V>(0x1p-120F, 0x1p-1000), by_precision<V>(120, 1000) - magnitude(y));
    keep_least(s.guard, if_less(V(0), smaller, in_range, if_less(t, V(0), V(0) - p, V(0))));
    accumulate(s.term, term);
    accumulate(s.extra, term, magnitude(y));  // a term errs by a unit of its exponent
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& plan, V floor) {
    const V scale = log2_ratio(s.p, s.q) * V(plan.t), value = (log2_ratio(s.term, s.p) + scale) * V(ln2);
    const V size = s.extra / s.term + magnitude(scale) + V(units_of_sums(plan.t));
    const V weight = magnification(plan, value);
    return {value, size * weight, if_less(s.term, V(0x1p1000), floor / s.term, V(infinity))};
  }

  /// A term is (1 - t) p + t q - p (q/p)^t. `least` is negative once an element has both weights.
  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& s, const Pair& pair, V t) {
    const Gap<V> gap = pair.gap();
    // Above t = 0, p has underflowed before the exponent is large. Below, a large one must spoil the sum.
    const V most = by_precision<V>(80, 600), power = V(0) - t * gap.log;
    const V exponent = if_less(V(0), pair.has_q, if_less(V(0), pair.has_p, power, V(0)), V(0) - most);
    V term = t * gap.gap - pair.p * (exponent * exponent * exp_series(exponent));
    if (!all_between(V(-0.5), exponent, V(0.5))) {
      const V inside = greater(V(0) - most, lesser(most, exponent));
      const V growth = pair.p * exp2_unchecked(inside * V(1 / ln2)).minus_one();
      // So must one that could lift a p that has underflowed back into range.
      const V limit = if_less(pair.p, at_least_normal(V(0)), by_precision<V>(80, 270), most);
      const V spoiled = if_less(limit, exponent, if_less(t, V(0), V(infinity), V(0)), V(0));
      term = if_less(magnitude(exponent), V(0.5), term, V(0) - mul_add(t, pair.difference, growth));
      accumulate(s.extra,
                 mul_add(greater(inside, V(0)), growth, spoiled) * if_less(exponent, V(0.5), V(0), V(1)));
    }
    add_difference(s, pair);
    check_support(s, pair);
    keep_least(s.least, V(0) - lesser(pair.has_p, pair.has_q));
    accumulate(s.term, term);
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate_steadily(const Sums<V>& s, V /*total*/, const Plan& plan,
                                                   V /*floor*/) {
    const V t = V(plan.t), mismatch = s.q / s.p, tilt = t * mismatch, mean = s.term / s.p;
    const V rough = (mean - tilt * mismatch * V((1 - plan.t) / 2)) / (V(1) - tilt);
    const V missing = if_less(rough * V(plan.t < 0 ? -1 : 1), V(0), V(0), rough), sum = V(1) - missing;
    const V value = gap_of(sum, V(1), V(0) - missing).log;
    const V weight = magnification(plan, value);
    const V size = mul_add(magnitude(mean), V(steady_units), s.extra / s.p) / sum * weight, inf = V(infinity);
    const V bias =
        if_less(magnitude(tilt), V(1e-6), if_less(V(0), sum, if_less(sum, V(0x1p1000), V(0), inf), inf), inf);
    if (plan.t < 0) return infinite_without_support(s, {value, size, bias});
    return {if_less(s.least, V(0), value, V(-infinity)), if_less(s.least, V(0), size, V(0)),
            if_less(s.least, V(0), bias, V(0))};
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    if (pass.stage != Stage::log_sum_exp) {
      careful::add_power_gap(terms, pass, e, pass.parameter);
    } else if (e.has_p && e.has_q) {
      terms.sum += std::exp(e.log_p(pass) + pass.parameter * e.log_ratio(pass) - pass.shift);
    }
  }
  /// Uses the sum's distance from 1 where that is accurate. Otherwise it asks for a pass that sums the terms
  /// themselves, relative to the largest.
  METRIKOS_FN static double careful_core(Terms terms, Pass& pass) {
    if (pass.stage == Stage::log_sum_exp) return pass.shift + std::log(terms.sum.value());
    const double t = pass.parameter, missing = (1 - t) * (t * terms.sum.value() + terms.unsupported.value());
    if (terms.has_unsupported() && t < 0) return infinity;
    if (missing < 0.5 && missing > -1e100) return std::log1p(-missing);
    if (terms.minus_largest_log == infinity) return -infinity;
    pass.stage = Stage::log_sum_exp;
    pass.shift = -terms.minus_largest_log;
    return not_a_number;
  }

  struct Paired : PairedDefaults {
    /// share^t, which is 0 below 2^-480 and NaN above 2^480. The rounding of t times the exponent is kept, so
    /// that a tiny share loses no digits.
    template <class V>
    METRIKOS_FN static V raised(V share, double t) {
      const Reduced<V> log = reduce(share);
      const V high = log.exponent * V(t);
      const V low = mul_add(log.z * log2_series(log.z * log.z), V(t), fused(log.exponent, V(t), V(0) - high));
      const V power = exp2_unchecked(high).value() * exp2_unchecked(low).value();
      return if_less(high + low, V(-480), V(0), if_less(high + low, V(480), power, V(not_a_number)));
    }
    /// Below t = 0 the sum is at least 1, and the limits of these two are those of infinite_if_unsupported().
    template <class V>
    METRIKOS_FN static V left(V share, double t) {
      return if_less(V(0), share, at_least(V(0x1p-700), share * raised(share, -t)), V(0));
    }
    template <class V>
    METRIKOS_FN static V right(V share, double t) {
      const V power = raised(share, t);
      return if_less(V(0), share, if_less(power, V(0x1p250), power, V(not_a_number)),
                     V(t < 0 ? unsupported_factor : 0.0));
    }
    METRIKOS_FN static double per_nat(double t) { return t < 0 ? -t : t * (1 - t); }
    /// For alpha of normalised rows it gives the finished quantity. No product underflows, so a sum of 0 means
    /// disjoint rows.
    template <class V>
    METRIKOS_FN static Estimate<V> estimate(V sum, V /*row_p*/, V /*row_q*/, const Plan& plan, V slack) {
      const V units(units_of_sums(plan.t)), least(0x1p-1000);
      if (plan.metric == distributions::Metric::alpha && plan.normalize)
        return {infinite_if_unsupported(sum, sum - V(1)), sum * units, copy_of(slack)};
      const V value = infinite_if_unsupported(sum, log2_ratio(sum, V(1)) * V(ln2));
      const V bias = if_less(slack, sum, slack / (sum - slack), V(infinity));
      return {if_less(sum + slack, least, V(-infinity), value), copy_of(units),
              if_less(sum + slack, least, V(0), bias)};
    }
  };

  METRIKOS_FN static Rescaled unnormalise(const Plan& plan, double core, const Scales& s) {
    return shifted(core, s.log_p - plan.t * s.log_ratio, 1);
  }
  METRIKOS_FN static double finish(const Plan& plan, double core) {
    return plan.metric == distributions::Metric::alpha ? std::expm1(core) : core;
  }
};

/// 4/(1-a^2) (1 - sum p^((1-a)/2) q^((1+a)/2)), which is KL at a = -1 and a = 1.
struct Alpha : FormulaDefaults {
  static void configure(Plan& plan, double a) {
    plan.swapped = a > 0;
    plan.t = (1 - std::fabs(a)) / 2;
    plan.formula = plan.t == 0 ? Formula::kl : Formula::power;
    if (plan.t != 0) plan.factor /= plan.t * (plan.t - 1);
  }
};

/// log(sum p^a q^(1-a))/(a-1), which is KL at a = 1.
struct Renyi : FormulaDefaults {
  static constexpr double lowest_order = 0;
  static void configure(Plan& plan, double a) {
    plan.swapped = a < 0.5;
    plan.t = plan.swapped ? a : 1 - a;
    plan.formula = a == 1 ? Formula::kl : Formula::power;
    if (a != 1) plan.factor /= a - 1;
  }
};
