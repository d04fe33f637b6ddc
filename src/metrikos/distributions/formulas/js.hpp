// (KL(p, m) + KL(q, m))/2 with m = (p + q)/2.

struct JsFormula : FormulaDefaults {
  static constexpr int inputs = 2;
  static constexpr Operations operations = {9, 0, 2};
  static constexpr bool matches_sums = true;

  /// The midpoint is that of p and scale x q. When their sums differ by a fraction e, the result is off by e^2.
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V unscaled, V scale) {
    const V q = unscaled * scale, middle = (p + q) * V(0.5);
    accumulate(s.p, p);
    accumulate(s.q, q);
    keep_least(s.least, lesser(p, unscaled));
    accumulate(s.term, p, log2_ratio(at_least_tiny(p), middle));
    accumulate(s.extra, q, log2_ratio(at_least_tiny(q), middle));
  }
  /// By Pinsker's inequality, the terms' mean magnitude is at most about 2 sqrt(value). Rounding the midpoint
  /// moves each logarithm by one rounding. The bias is what the correction for unequal sums leaves out.
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& plan, V /*floor*/) {
    const V gap = (s.p - s.q) / (s.p + s.q), square = gap * gap;
    const V value = plan.normalize ? mul_add(s.term / s.p + s.extra / s.q, V(ln2 / 2), square * V(0.5))
                                   : (s.term + s.extra) / (s.p + s.q) * V(ln2);
    const V size = mul_add(root(value + square), V(2), V(one_rounding));
    return {value, size, plan.normalize ? square * mul_add(value, V(2), square) : V(0)};
  }

  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& s, const Pair& pair, V /*t*/) {
    const V middle = (pair.p + pair.q) * V(0.5), half = pair.difference * V(0.5);
    add_difference(s, pair);
    accumulate(s.term, gap_of(pair.p, middle, half).gap);
    accumulate(s.extra, gap_of(pair.q, middle, V(0) - half).gap);
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate_steadily(const Sums<V>& s, V /*total*/, const Plan& /*plan*/,
                                                   V /*floor*/) {
    const V mismatch = s.q / s.p, mean = (s.term / s.p + s.extra / (s.p - s.q)) * V(0.5);
    return {mean - mismatch * mismatch * V(0.125), mean * V(steady_units)};
  }
  template <class V>
  METRIKOS_FN static Estimate<V> sum_as_given(const Sums<V>& s, V /*floor*/) {
    return {(s.term + s.extra) * V(0.5), (s.term + s.extra) * V(steady_units / 2)};
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    const double both = e.share_p + e.share_q;
    if (!e.has_p || !e.has_q) {
      terms.sum += both * (ln2 / 2);
    } else if (const double y = std::fabs(e.log_ratio(pass)); y < 1) {
      const double z = std::tanh(y / 2);
      terms.sum += both / 4 * (std::log1p(-z * z) + z * y);
    } else {
      terms.sum += (both * (ln2 - std::log1p(std::exp(-y))) - lesser(e.share_p, e.share_q) * y) / 2;
    }
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) { return terms.sum.value(); }

  struct Paired : PairedDefaults {
    /// The entropy of the midpoint, less the mean of the rows' entropies.
    struct Product {
      static constexpr bool is_light = false;
      template <class V>
      METRIKOS_FN static void add(V& sum, V left, V right) {
        sum = mul_add(left + right, log2_unchecked(left + right), sum);
      }
    };
    template <class V>
    METRIKOS_FN static V left(V share, double /*t*/) {
      return share * V(0.5);
    }
    template <class V>
    METRIKOS_FN static V right(V share, double /*t*/) {
      return share * V(0.5);
    }
    template <class V>
    METRIKOS_FN static V row_term(V share) {
      return share * surprisal_factor(share);
    }
    METRIKOS_FN static double per_nat(double /*t*/) { return 0.25; }
    template <class V>
    METRIKOS_FN static Estimate<V> estimate(V sum, V row_p, V row_q, const Plan& /*plan*/, V slack) {
      return {mul_add(row_p + row_q, V(0.5), sum) * V(-ln2), V(1) - sum, slack + V(log2_error)};
    }
    template <class V>
    METRIKOS_FN static V finish(V core) {
      return if_less(V(ln2), core, V(ln2), core);
    }
  };

  METRIKOS_FN static Rescaled unnormalise(const Plan& /*plan*/, double core, const Scales& s) {
    return {(s.p / 2 + s.q / 2) * core, true};
  }
  METRIKOS_FN static double finish(const Plan& plan, double core) {
    return plan.normalize && core > ln2 ? ln2 : core;
  }
};
