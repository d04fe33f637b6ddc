// Only the sums of the weights. Its value is that of p.

struct TotalsFormula : FormulaDefaults {
  static constexpr int inputs = 2;

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V /*parameter*/) {
    add_weights(s, p, q);
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    return {s.p, V(0)};
  }

  METRIKOS_FN static void add_carefully(Terms /*terms*/, const Pass& /*pass*/, const Element& /*element*/) {}
  METRIKOS_FN static double careful_core(Terms /*terms*/, Pass& pass) {
    return careful::share(pass.p, careful::split({1, 0}));
  }

  METRIKOS_FN static Rescaled unnormalise(const Plan& /*plan*/, double core, const Scales& /*scales*/) {
    return {core, true};
  }
};
