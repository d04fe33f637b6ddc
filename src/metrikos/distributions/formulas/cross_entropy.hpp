// -sum p log q.

struct CrossEntropyFormula : SurprisalFormula {
  static constexpr int inputs = 2;
  static constexpr bool is_mean_log = true, takes_log_of_q = true;
  static constexpr Operations operations = {6, 1};
  static constexpr bool needs_support(double /*t*/) { return true; }

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights_and_support(s, p, q);
    accumulate(s.term, p, log2_unchecked(q));
  }
  template <class S, class V>
  METRIKOS_FN static Reduced<V> start(S& s, V p, V q, V /*parameter*/) {
    add_weights_and_margin(s, p, q);
    return start_log2(q);
  }
  template <class S, class V>
  METRIKOS_FN static void end(S& s, V p, const Reduced<V>& log) {
    accumulate(s.term, p, end_log2(log));
  }
  template <class V>
  METRIKOS_FN static V log_of_logs(V /*x*/, V y) {
    return y;
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    return mean_surprisal(s, s.q);
  }

  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& s, const Pair& pair, V t) {
    check_support(s, pair);
    SurprisalFormula::add_steadily(s, pair, t);
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    if (e.has_p && e.has_q) terms.sum += e.times_p(pass, -e.log_q(pass));
    if (e.has_p && !e.has_q) terms.add_unsupported(e.share_p);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) {
    return terms.has_unsupported() ? infinity : terms.sum.value();
  }

  struct Paired : PairedDefaults {
    template <class V>
    METRIKOS_FN static V right(V share, double /*t*/) {
      return surprisal_factor(share);
    }
    METRIKOS_FN static double per_nat(double /*t*/) { return 0; }  // it is not small for equal rows
    template <class V>
    METRIKOS_FN static Estimate<V> estimate(V sum, V /*row_p*/, V /*row_q*/, const Plan& /*plan*/, V slack) {
      return {infinite_if_unsupported(sum, sum * V(ln2)), sum + V(1), slack * V(ln2)};
    }
  };

  METRIKOS_FN static Rescaled unnormalise(const Plan& /*plan*/, double core, const Scales& s) {
    return shifted(core, -s.log_q, s.p);
  }
};
