// sum p log(p/q).

struct KlFormula : FormulaDefaults {
  static constexpr int inputs = 2;
  static constexpr bool is_mean_log = true;
  static constexpr Operations operations = {6, 0, 1};
  static constexpr bool needs_support(double /*t*/) { return true; }

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights_and_margin(s, p, q);
    accumulate(s.term, p, log2_ratio(at_least_tiny(p), q));
  }
  template <class S, class V>
  METRIKOS_FN static Reduced<V> start(S& s, V p, V q) {
    add_weights_and_margin(s, p, q);
    return reduce_ratio(at_least_tiny(p), q);
  }
  template <class S, class V>
  METRIKOS_FN static void end(S& s, V p, const Reduced<V>& log) {
    accumulate(s.term, p, short_log2(log));
  }
  template <class V>
  METRIKOS_FN static V log2_of_logs(V x, V y) {
    return x - y;
  }
  /// The negative terms of KL sum to at most 1/e, so the terms' mean magnitude is at most |value| + 2/e + ln2
  /// |scale|. The logarithm of the ratio of two sums adds ln2 |scale| + 2.
  /// The bias is the relative error of short_log2()'s series, which gives at most ln 1.5 < 1/2 nats.
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    constexpr double per_scale = 1.5, constant = 3;  // 2 ln2 and 2 + 2/e, rounded up
    const V scale = log2_ratio(s.p, s.q), value = (s.term / s.p - scale) * V(ln2);
    return {value, mul_add(magnitude(scale), V(per_scale), magnitude(value) + V(constant)), V(log2_error / 2)};
  }

  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& s, const Pair& pair, V /*t*/) {
    add_difference(s, pair);
    check_support(s, pair);
    accumulate(s.term, pair.gap().gap);
    accumulate(s.extra, magnitude(pair.difference));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate_steadily(const Sums<V>& s, V /*total*/, const Plan& /*plan*/,
                                                   V /*floor*/) {
    const V mismatch = s.q / s.p, mean = s.term / s.p;
    return infinite_without_support(s, {mean - mismatch * mismatch * V(0.5), mean * V(steady_units)});
  }
  template <class V>
  METRIKOS_FN static Estimate<V> sum_as_given(const Sums<V>& s, V /*floor*/) {
    return infinite_without_support(s, {s.term + s.q, mul_add(s.term, V(steady_units), s.extra)});
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    if (pass.normalize || (e.has_p && !e.has_q)) return careful::add_power_gap(terms, pass, e, 0);
    if (e.has_p) terms.sum += -e.share_p * e.log_ratio(pass);  // both inputs have p's total here
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) {
    return terms.has_unsupported() ? infinity : terms.sum.value();
  }

  struct Paired : PairedDefaults {
    template <class V>
    METRIKOS_FN static V right(V share, double /*t*/) {
      return surprisal_factor(share);
    }
    template <class V>
    METRIKOS_FN static V row_term(V share) {
      return share * surprisal_factor(share);
    }
    template <class V>
    METRIKOS_FN static Estimate<V> estimate(V sum, V row_p, V /*row_q*/, const Plan& /*plan*/, V slack) {
      return {infinite_if_unsupported(sum, (sum - row_p) * V(ln2)), sum + V(1), slack * V(ln2)};
    }
  };

  METRIKOS_FN static Rescaled unnormalise(const Plan& /*plan*/, double core, const Scales& s) {
    return shifted(core, s.log_ratio, s.p);
  }
};
