// Included in the namespace of each lane type.

/// Independent chains of multiply-adds, enough to fill the pipelines. With a factor of 1 each lane counts its
/// steps.
template <class Real>
METRIKOS_FN double multiply_add_steps(Real factor, int steps) {
  using V = Narrow<Real>;
  constexpr int chains = 12;
  V x[chains];
  METRIKOS_UNROLL
  for (int k = 0; k < chains; ++k) x[k] = V(static_cast<Real>(k));
  for (int step = 0; step < steps; ++step) {
    METRIKOS_UNROLL
    for (V& own : x) own = mul_add(own, V(factor), V(factor));
  }
  Narrow<double> total(0);
  METRIKOS_UNROLL
  for (int k = 0; k < chains; ++k) accumulate_wide(total, x[k] - V(static_cast<Real>(k)));
  return sum_of_lanes(total);
}
