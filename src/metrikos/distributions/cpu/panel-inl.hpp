// One panel of rows against another, on the CPU. Included in the namespace of each lane type.

using distributions::PairwisePass;
using distributions::Panels;

/// Adds the sums of `rows` of a's rows with b's, over `count` elements, to `sums`. The lanes are b's rows.
template <class Product>
__attribute__((noinline)) void multiply_panels(const double* a, const double* b, Index rows, Index count,
                                               double* sums) {
  using V = Wide<double>;
  constexpr Index height = Panels::height, unroll = Product::is_light ? vector_registers / 8 : 1;
  for (Index lane = 0; lane < height; lane += lane_count<V>) {
    for (Index row = 0; row < rows; row += unroll) {
      V run[unroll];
      METRIKOS_UNROLL
      for (Index r = 0; r < unroll; ++r) run[r] = V(0);
      for (Index k = 0; k < count; ++k) {
        const V right = load<V>(b + k * height + lane);
        METRIKOS_UNROLL
        for (Index r = 0; r < unroll; ++r) Product::add(run[r], V(a[k * height + row + r]), right);
      }
      METRIKOS_UNROLL
      for (Index r = 0; r < unroll; ++r) {
        double* const total = sums + (row + r) * height + lane;
        store(load<V>(total) + run[r], total);
      }
    }
  }
}

/// `i` and `j` are the panels' first rows.
template <class F>
void panel_pass(const PairwisePass& shared, Index i, Index j) {
  using V = HalfWide<double>;
  constexpr Index height = Panels::height, run = distributions::run_length<double>;
  const PairwisePass pass = shared;  // a copy that the stores cannot alias
  const Index rows = lesser(height, pass.a.rows - i), columns = lesser(height, pass.b.rows - j);
  alignas(64) double sums[height * height] = {};
  for (Index k = 0; k < pass.a.length; k += run) {
    multiply_panels<typename F::Paired::Product>(pass.a.of(i) + k * height, pass.b.of(j) + k * height, rows,
                                                 lesser(run, pass.a.length - k), sums);
  }
  for (Index row = 0; row < rows; ++row) {
    double* const cores = sums + row * height;
    for (Index lane = 0; lane < height; lane += lane_count<V>) {
      store(certified_pair<F>(load<V>(cores + lane), V(pass.a.row_sums[i + row]),
                              load<V>(pass.b.row_sums + j + lane), pass.plan, pass.limits),
            cores + lane);
    }
    for (Index k = 0; k < columns; ++k)
      pass.values[(i + row) * pass.b.rows + j + k] = value_of_core<F>(pass.plan, cores[k]);
  }
}

template <class F>
distributions::PanelFunction panel_pass_of(F /*formula*/) {
  if constexpr (std::is_void_v<typename F::Paired>) {
    return nullptr;
  } else {
    return &panel_pass<F>;
  }
}

inline distributions::PanelFunction pick_panel(Formula formula) {
  return with_formula(formula, [](auto f) { return panel_pass_of(f); });
}
