// A fast pass over one block on the CPU. Included in the namespace of each lane type.

/// How far ahead of the loads to prefetch. The hardware alone falls behind a loop this full of arithmetic.
constexpr Index prefetch_bytes = 2048;

template <class V, class Real>
METRIKOS_FN V load_ahead(const Real* from) {
  constexpr Index bytes = lane_count<V> * sizeof(Real);
  if constexpr (lane_count < V >> 1) {
    METRIKOS_UNROLL
    for (Index line = 0; line < bytes; line += 64) {
      __builtin_prefetch(reinterpret_cast<const char*>(from) + prefetch_bytes + line);
    }
  }
  return load<V>(from);
}

template <class F, class Lane, class Real>
distributions::Tally block_tally(const Real* p, const Real* q, Index count, double parameter) {
  using V = Wide<Lane>;
  constexpr Index step = lane_count<V>, run = distributions::run_length<Lane> * lane_count<Narrow<Lane>>;
  const V k(static_cast<Lane>(parameter));
  Sums<Narrow<double>> total;
  Sums<Narrow<Lane>> sums;
  const Index whole = count - count % step;
  for (Index i = 0; i < whole;) {
    for (const Index end = lesser(i + run, whole); i < end; i += step) {
      const V x = load_ahead<V>(p + i);
      F::add(sums, x, F::inputs == 2 ? load_ahead<V>(q + i) : x, k);
    }
    end_run(total, sums);
    start_run(sums);
  }
  if (whole < count) {  // zeros add nothing in any formula
    Real last_p[step] = {}, last_q[step] = {};
    std::copy(p + whole, p + count, last_p);
    std::copy(q + whole, q + count, last_q);
    F::add(sums, load<V>(last_p), load<V>(last_q), k);
    end_run(total, sums);
  }
  return {{{sum_of_lanes(total.p)},
           {sum_of_lanes(total.q)},
           {sum_of_lanes(total.term)},
           {sum_of_lanes(total.extra)}},
          {least_of_lanes(sums.least), least_of_lanes(sums.guard)}};
}

template <class Real>
distributions::BlockFunction<Real> pick_block(Formula formula, bool wide) {
  return with_formula(formula, [wide](auto f) -> distributions::BlockFunction<Real> {
    return wide ? &block_tally<decltype(f), double, Real> : &block_tally<decltype(f), Real, Real>;
  });
}
