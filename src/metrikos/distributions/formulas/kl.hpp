// sum p log(p/q).

struct KlFormula : FormulaDefaults {
  static constexpr int inputs = 2;
  static constexpr bool is_mean_log = true, takes_log_of_q = true;
  static constexpr Operations operations = {6, 0, 1};
  static constexpr bool needs_support(double /*t*/) { return true; }

  /// `extra` is the sum of p - q, which has the digits that the two totals lose for similar inputs.
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights_and_support(s, p, q);
    accumulate(s.extra, p - q);
    accumulate(s.term, p, log2_ratio(at_least_tiny(p), q));
  }
  template <class S, class V>
  METRIKOS_FN static Reduced<V> start(S& s, V p, V q, V /*parameter*/) {
    add_weights_and_margin(s, p, q);
    return reduce_ratio(at_least_tiny(p), q);
  }
  template <class S, class V>
  METRIKOS_FN static void end(S& s, V p, const Reduced<V>& log) {
    accumulate(s.term, p, short_log2(log));
  }
  template <class V>
  METRIKOS_FN static V log_of_logs(V x, V y) {
    return x - y;
  }
  /// For the sums of add() over a whole slice; blocks have kl_blocks.hpp. The negative terms of KL sum to at
  /// most 1/e, so the terms' mean magnitude is at most |value| + 2/e + ln2 |scale|. The logarithm of the ratio
  /// of two sums adds ln2 |scale| + 2. Where the totals are within a factor of 1.5, their difference is
  /// `extra`. Then the terms and that difference together err by 2.5 times the mean of |p - q|, which Pinsker's
  /// inequality bounds by 1.65 sqrt(gap).
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& plan, V /*floor*/) {
    constexpr double per_scale = 1.5, constant = 3;  // 2 ln2 and 2 + 2/e, rounded up
    constexpr double per_root = 4.2, per_close_scale = 3;
    constexpr double per_root_of_logs = 40;  // the weight of a logarithm of -700 errs by 22 units
    const Aligned<V> near = align(s.p, s.q);
    const V moves = magnitude(near.exponent);
    const V z = if_less(moves, V(0.5), s.extra, s.p + near.minus_q) / (s.p - near.minus_q);
    const V scale = mul_add(z, log2_ratio_series(z * z), near.exponent),
            value = (s.term / s.p - scale) * V(ln2);
    const V size = mul_add(magnitude(scale), V(per_scale), magnitude(value) + V(constant));
    if (!plan.normalize) return {value, size};
    const V gap = mul_add(scale, scale * V(0.5), magnitude(value));
    const V if_close = mul_add(root(gap), V(plan.logs ? per_root + per_root_of_logs : per_root),
                               mul_add(magnitude(scale), V(per_close_scale), gap));
    return {value, if_less(moves, V(0.5), lesser(if_close, size), size)};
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
    if (e.has_p && e.has_q && (pass.logs || !pass.normalize)) {
      // As given, both inputs have p's total here. Beside so large a logarithm, q - p is lost.
      if (const double log = -e.log_ratio(pass); !pass.normalize || log > 0x1p60) {
        terms.sum += e.times_p(pass, log);
        return;
      }
    }
    if (pass.normalize || e.has_p) careful::add_power_gap(terms, pass, e, 0);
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
