// A fast pass over a tile of columns on the CPU. Included in the namespace of each lane type.

using distributions::ColumnPass;

/// The sums of up to one pack of columns. Neighbours in memory are loaded as they lie; others are first
/// transposed, a run at a time.
template <class F, class V, class Real>
METRIKOS_FN Sums<V> pack_sums(const ColumnPass<Real>& pass, Index first, Index count) {
  constexpr Index width = lane_count<V>, run = distributions::run_length<double>;
  const distributions::Column head = pass.columns[first], tail = pass.columns[first + count - 1];
  const bool adjacent = count == width && tail.offset == head.offset + width - 1 && tail.steps == head.steps;
  const Index stride = pass.columns.stride();
  distributions::Column columns[width];
  Index steps = head.steps;
  double parameters[width] = {};
  for (Index lane = 0; lane < count && (!adjacent || pass.scaled); ++lane) {
    columns[lane] = pass.columns[first + lane];
    steps = greater(steps, columns[lane].steps);
    parameters[lane] = pass.parameter(columns[lane].slice);
  }
  const V k = pass.scaled ? load<V>(parameters) : V(pass.parameter(0));
  Sums<V> total, sums;
  for (Index done = 0; done < steps; done += run) {
    const Index rows = lesser(run, steps - done);
    Real turned[2][run * width];
    const Real* from[2] = {pass.p + head.offset + done * stride, pass.q + head.offset + done * stride};
    for (int input = 0; input < F::inputs && !adjacent; ++input) {
      if (count < width || pass.columns.folded()) std::fill_n(turned[input], rows * width, Real{0});
      for (Index lane = 0; lane < count; ++lane) {
        const Real* column = (input == 0 ? pass.p : pass.q) + columns[lane].offset + done * stride;
        const Index own = lesser(rows, columns[lane].steps - done);
        for (Index row = 0; row < own; ++row) turned[input][row * width + lane] = column[row * stride];
      }
      from[input] = turned[input];
    }
    for (Index row = 0, pitch = adjacent ? stride : width; row < rows; ++row) {
      const V x = load_ahead<V>(from[0] + row * pitch);
      F::add(sums, x, F::inputs == 2 ? load_ahead<V>(from[1] + row * pitch) : x, k);
    }
    end_run(total, sums);
    start_run(sums);
  }
  total.least = sums.least;
  total.guard = sums.guard;
  return total;
}

template <class F, class Real>
void tile_pass(const ColumnPass<Real>& shared, Range tile) {
  using V = Wide<double>;
  constexpr Index width = lane_count<V>;
  const ColumnPass<Real> pass = shared;  // a copy that stores to the output cannot alias
  for (Index first = tile.begin; first < tile.end; first += width) {
    const Index count = lesser(width, tile.end - first);
    const Sums<V> sums = pack_sums<F, V>(pass, first, count);
    double lanes[6][width];
    store(sums.p, lanes[0]);
    store(sums.q, lanes[1]);
    if (pass.columns.folded()) {
      store(sums.term, lanes[2]);
      store(sums.extra, lanes[3]);
      store(sums.least, lanes[4]);
      store(sums.guard, lanes[5]);
      for (Index i = 0; i < count; ++i) {
        pass.parts[first + i] = {lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i], lanes[4][i], lanes[5][i]};
      }
    } else {
      store(certified<F>(sums, pass.plan, pass.limits), lanes[2]);
      for (Index i = 0; i < count; ++i) {
        pass.values[first + i] = present_fast<F>(pass.plan, lanes[2][i], lanes[0][i], lanes[1][i]);
      }
    }
  }
}

template <class Real>
distributions::TileFunction<Real> pick_tile(Formula formula) {
  return with_formula(
      formula, [](auto f) -> distributions::TileFunction<Real> { return &tile_pass<decltype(f), Real>; });
}
