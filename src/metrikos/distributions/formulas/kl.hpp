// sum p log(p/q).

struct KlFormula : FormulaDefaults {
  static constexpr int inputs = 2;
  static constexpr Operations operations = {6, 0, 1};

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights(s, p, q);
    keep_least(s.guard, support_margin(p, q));
    accumulate(s.term, p, log2_ratio(at_least_tiny(p), q));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    const V scale = log2_ratio(s.p, s.q), value = (s.term / s.p - scale) * V(ln2);
    return {value, mul_add(magnitude(scale), V(1.5), magnitude(value) + V(3))};
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    careful::add_power_gap(terms, pass, e, 0);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) {
    return terms.has_unsupported() ? infinity : terms.sum.value();
  }

  METRIKOS_FN static Rescaled as_given(const Plan& /*plan*/, double core, const Scales& s) {
    return shifted(core, s.log_ratio, s.p);
  }
};
