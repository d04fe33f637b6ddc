// -sum p log p.

struct EntropyFormula : FormulaDefaults {
  static constexpr int inputs = 1;
  static constexpr Operations operations = {3, 1};

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V /*q*/, V /*parameter*/) {
    accumulate(s.p, p);
    keep_least(s.least, p);
    accumulate(s.term, p, log2_unchecked(p));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    return mean_surprise(s, s.p);
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    if (e.has_p) terms.sum += -e.share_p * careful::log_share(e.p, pass.p);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) { return terms.sum.value(); }

  METRIKOS_FN static Rescaled as_given(const Plan& /*plan*/, double core, const Scales& s) {
    return shifted(core, -s.log_p, s.p);
  }
};
