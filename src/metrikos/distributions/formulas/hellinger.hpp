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
  /// The overlap is a sum of positive terms, and its difference from 1 is rounded once. It passes 2 only by
  /// overflow.
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    const V overlap = s.term / (root(s.p) * root(s.q));
    return {V(1) - overlap, overlap + V(one_rounding), if_less(overlap, V(2), V(0), V(infinity))};
  }

  /// A term is (p - q)^2/(sqrt p + sqrt q)^2. Where p q underflows, it is at most doubled.
  template <class S, class Pair, class V>
  METRIKOS_FN static void add_steadily(S& s, const Pair& pair, V /*t*/) {
    const V square_of_sum = at_least_normal(mul_add(root(pair.p * pair.q), V(2), pair.p + pair.q));
    add_difference(s, pair);
    accumulate(s.term, pair.difference, pair.difference / square_of_sum);
  }
  /// A term has no series, so it is allowed half of steady_units; and the value is half of `mean`.
  template <class V>
  METRIKOS_FN static Estimate<V> estimate_steadily(const Sums<V>& s, V /*total*/, const Plan& /*plan*/,
                                                   V floor) {
    const V mismatch = s.q / s.p, mean = s.term / s.p;
    const V value = (mean - mismatch * mismatch * V(0.25)) / (V(2) - mismatch);
    return {if_less(V(1), value, V(1), value), mean * V(steady_units / 4), lesser(s.term, floor) / s.p};
  }
  template <class V>
  METRIKOS_FN static Estimate<V> sum_as_given(const Sums<V>& s, V floor) {
    return {s.term * V(0.5), s.term * V(steady_units / 4), lesser(s.term, floor)};
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    careful::add_power_gap(terms, pass, e, 0.5);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) {
    return lesser(terms.sum.value() / 4 + terms.unsupported.value() / 2, 1.0);
  }

  struct Paired : PairedDefaults {
    template <class V>
    METRIKOS_FN static V left(V share, double /*t*/) {
      return root(share);
    }
    template <class V>
    METRIKOS_FN static V right(V share, double /*t*/) {
      return root(share);
    }
    METRIKOS_FN static double per_nat(double /*t*/) { return 0.25; }
    template <class V>
    METRIKOS_FN static Estimate<V> estimate(V sum, V /*row_p*/, V /*row_q*/, const Plan& /*plan*/, V slack) {
      return {V(1) - sum, sum + V(one_rounding), copy_of(slack)};
    }
    template <class V>
    METRIKOS_FN static V finish(V core) {
      return root(core);
    }
  };

  METRIKOS_FN static Rescaled unnormalise(const Plan& /*plan*/, double core, const Scales& s) {
    const double gap = std::sqrt(greater(s.p, s.q)) * std::expm1(-std::fabs(s.log_ratio) / 2);
    return {gap * gap / 2 + std::sqrt(s.p) * std::sqrt(s.q) * core, true};
  }
  METRIKOS_FN static double finish(const Plan& /*plan*/, double core) { return std::sqrt(core); }
};
