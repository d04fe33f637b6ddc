// sqrt(sum (sqrt p - sqrt q)^2/2). The core quantity is its square.

struct HellingerFormula : FormulaDefaults {
  static constexpr int inputs = 2;
  static constexpr Operations operations = {5};
  static void configure(Plan& plan, double /*order*/) { plan.t = 0.5; }

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights(s, p, q);
    accumulate(s.term, root(p * q));
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    const V overlap = s.term / (root(s.p) * root(s.q));
    return {V(1) - overlap, overlap + V(0.25), if_less(overlap, V(2), V(0), V(infinity))};
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    careful::add_power_gap(terms, pass, e, 0.5);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) {
    return lesser(terms.sum.value() / 4 + terms.unsupported.value() / 2, 1.0);
  }

  METRIKOS_FN static Rescaled as_given(const Plan& /*plan*/, double core, const Scales& s) {
    const double gap = std::sqrt(greater(s.p, s.q)) * std::expm1(-std::fabs(s.log_ratio) / 2);
    return {gap * gap / 2 + std::sqrt(s.p) * std::sqrt(s.q) * core, true};
  }
  METRIKOS_FN static double finish(const Plan& /*plan*/, double core) { return std::sqrt(core); }
};
