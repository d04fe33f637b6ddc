// -sum p log q.

struct CrossEntropyFormula : FormulaDefaults {
  static constexpr int inputs = 2;
  static constexpr Operations operations = {6, 1};

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights(s, p, q);
    keep_least(s.guard, support_margin(p, q));
    accumulate(s.term, p, log2_unchecked(q));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    return mean_surprise(s, s.q);
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    if (e.has_p && e.has_q) terms.sum += -e.share_p * careful::log_share(e.q, pass.q);
    if (e.has_p && !e.has_q) terms.add_unsupported(e.share_p);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) {
    return terms.has_unsupported() ? infinity : terms.sum.value();
  }

  METRIKOS_FN static Rescaled as_given(const Plan& /*plan*/, double core, const Scales& s) {
    return shifted(core, -s.log_q, s.p);
  }
};
