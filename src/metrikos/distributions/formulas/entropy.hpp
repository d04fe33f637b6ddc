// -sum p log p.

struct EntropyFormula : SurprisalFormula {
  static constexpr int inputs = 1;
  static constexpr bool is_mean_log = true;
  static constexpr Operations operations = {3, 1};

  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V parameter) {
    accumulate(s.term, p, end_log2_in_full(start(s, p, q, parameter)));
  }
  template <class S, class V>
  METRIKOS_FN static Reduced<V> start(S& s, V p, V /*q*/, V /*parameter*/) {
    accumulate(s.p, p);
    if constexpr (!has_table_lookup) keep_least(s.least, p);  // otherwise a negative weight makes the term NaN
    return start_log2(p);
  }
  template <class S, class V>
  METRIKOS_FN static void end(S& s, V p, const Reduced<V>& log) {
    accumulate(s.term, p, end_log2(log));
  }
  template <class V>
  METRIKOS_FN static V log_of_logs(V x, V /*y*/) {
    return x;
  }
  template <class V>
  METRIKOS_FN static Estimate<V> estimate(const Sums<V>& s, const Plan& /*plan*/, V /*floor*/) {
    return mean_surprisal(s, s.p);
  }

  METRIKOS_FN static void add_carefully(Terms terms, const Pass& pass, const Element& e) {
    if (e.has_p) terms.sum += -e.share_p * e.log_p(pass);
  }
  METRIKOS_FN static double careful_core(Terms terms, Pass& /*pass*/) { return terms.sum.value(); }

  METRIKOS_FN static Rescaled unnormalise(const Plan& /*plan*/, double core, const Scales& s) {
    return shifted(core, -s.log_p, s.p);
  }
};
