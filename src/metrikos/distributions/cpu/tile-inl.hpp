// The vector passes over a tile of columns on the CPU. Included in the namespace of each lane type, after
// column_reader-inl.hpp.

/// What each lane of a pack has found so far, in memory, so that each pass is a function of its own.
struct alignas(64) PackState {
  static constexpr Index width = ColumnReader::width;
  double sums[6][width], anchors[4][width], cores[width], values[width];

  template <class V>
  METRIKOS_FN Sums<V> sums_at(Index lane) const {
    return {load<V>(sums[0] + lane), load<V>(sums[1] + lane), load<V>(sums[2] + lane),
            load<V>(sums[3] + lane), load<V>(sums[4] + lane), load<V>(sums[5] + lane)};
  }
  template <class V>
  METRIKOS_FN Anchor<V> anchor_at(Index lane) const {
    return {load<V>(anchors[0] + lane), load<V>(anchors[1] + lane), load<V>(anchors[2] + lane),
            load<V>(anchors[3] + lane)};
  }
  template <class V>
  METRIKOS_FN void keep(const Anchor<V>& anchor, Index lane) {
    store(anchor.p, anchors[0] + lane);
    store(anchor.q, anchors[1] + lane);
    store(anchor.peak_p, anchors[2] + lane);
    store(anchor.peak_q, anchors[3] + lane);
  }
  template <class V>
  METRIKOS_FN void keep(const Sums<V>& total, Index lane) {
    store(total.p, sums[0] + lane);
    store(total.q, sums[1] + lane);
    store(total.term, sums[2] + lane);
    store(total.extra, sums[3] + lane);
    store(total.least, sums[4] + lane);
    store(total.guard, sums[5] + lane);
  }
  /// Adds the sums that are kept to those of a later run.
  template <class V>
  METRIKOS_FN void add_to(Sums<V>& run, Index lane) const {
    const Sums<V> before = sums_at<V>(lane);
    end_run(run, before);
    keep_least(run.least, before.least);
    keep_least(run.guard, before.guard);
  }

  bool lacks_a_value(Index first, Index count) const {
    int lacking = 0;
    for (Index lane = first; lane < first + count; ++lane) lacking |= values[lane] != values[lane] ? 1 : 0;
    return lacking != 0;
  }
};

/// The sums of any pass but the steady one. F is the formula that it sums. Real is float for floats in place.
template <class F, class Real>
__attribute__((noinline)) void sum_rows(ColumnReader& reader, const Plan& plan, PackState& state) {
  using V = HalfWide<double>;
  for (Index done = 0; done == 0 || done < reader.steps(); done += reader.run) {
    const Index rows = lesser(reader.run, reader.steps() - done);
    Strip<Real> strip{};
    if constexpr (sizeof(Real) == 4) {
      strip = reader.in_place<Real>(done);
    } else {
      strip = std::is_same_v<F, PeaksFormula>
                  ? reader.read(done, rows)
                  : reader.read_weights(done, rows, state.anchors[2], state.anchors[3]);
    }
    for (Index lane = 0; lane < state.width; lane += lane_count<V>) {
      const V k = fast_parameter<F>(state.anchor_at<V>(lane), plan);
      Sums<V> sums;
      for (Index row = 0, at = lane; row < rows; ++row, at += strip.pitch) {
        const V x = load_ahead<V>(strip.p + at, strip.ahead);
        F::add(sums, x, F::inputs == 2 ? load_ahead<V>(strip.q + at, strip.ahead) : x, k);
      }
      if (done > 0) state.add_to(sums, lane);
      state.keep(sums, lane);
    }
  }
}

template <class F>
void sum_fast(ColumnReader& reader, const Plan& plan, PackState& state) {
  if (!plan.logs && reader.can_read_in_place<float>()) return sum_rows<F, float>(reader, plan, state);
  sum_rows<F, double>(reader, plan, state);
}

/// In shorter columns, rows of zeros are too rare for a branch on them to be predicted.
constexpr Index skipping_length = 64;

/// Skips a vector whose lanes all have values. For unfolded columns, it also writes the core quantities.
template <class F, template <class> class Frame>
__attribute__((noinline)) void sum_steadily(ColumnReader& reader, const ColumnPass& pass, PackState& state) {
  using V = HalfWide<double>;
  const V t(pass.plan.t), zero_weight(pass.plan.logs ? -infinity : 0);
  for (Index done = 0; done == 0 || done < reader.steps(); done += reader.run) {
    const Index rows = lesser(reader.run, reader.steps() - done);
    const Strip<double> strip = reader.read(done, rows);
    for (Index lane = 0; lane < state.width; lane += lane_count<V>) {
      if (!state.lacks_a_value(lane, lane_count<V>)) continue;
      const Anchor<V> anchor = state.anchor_at<V>(lane);
      const Frame<V> frame = Frame<V>::of(anchor, F::compares, pass.plan.normalize, false);
      Sums<V> sums;
      for (Index row = 0, at = lane; row < rows; ++row, at += strip.pitch) {
        const V x = load_ahead<V>(strip.p + at, strip.ahead);
        const V y = F::inputs == 2 ? load_ahead<V>(strip.q + at, strip.ahead) : x;
        if (reader.steps() < skipping_length || !all_are(zero_weight, x, y))
          F::add_steadily(sums, frame.pair(x, y), t);
      }
      if (done > 0) state.add_to(sums, lane);
      state.keep(sums, lane);
      if (!pass.columns.folded() && done + rows == reader.steps())
        store(take_steady_pass<F>(sums, anchor, frame, pass.plan, pass.limits()), state.cores + lane);
    }
  }
}

template <class F>
void sum_stage(Stage stage, ColumnReader& reader, const ColumnPass& pass, PackState& state) {
  if (stage == Stage::peaks) return sum_fast<PeaksFormula>(reader, pass.plan, state);
  if (stage == Stage::totals) return sum_fast<TotalsFormula>(reader, pass.plan, state);
  if (stage == Stage::fast) return sum_fast<F>(reader, pass.plan, state);
  pass.plan.logs ? sum_steadily<F, LogFrame>(reader, pass, state)
                 : sum_steadily<F, WeightFrame>(reader, pass, state);
}

/// Every pass that a pack of whole slices needs.
template <class F>
void settle_pack(ColumnReader& reader, const ColumnPass& pass, PackState& state) {
  using V = HalfWide<double>;
  const Plan plan = pass.plan;  // a copy that the stores cannot alias
  for (const Stage stage : VectorStages(plan, F::matches_sums)) {
    sum_stage<F>(stage, reader, pass, state);
    for (Index lane = 0; lane < state.width && stage != Stage::steady; lane += lane_count<V>) {
      Anchor<V> anchor = state.anchor_at<V>(lane);
      store(take_pass<F>(stage, state.sums_at<V>(lane), anchor, plan, pass.limits()), state.cores + lane);
      state.keep(anchor, lane);
    }
    if (!distributions::gives_values(stage)) continue;
    for (Index i = 0; i < state.width; ++i) {
      const double value = stage == Stage::steady
                               ? value_of_steady<F>(plan, state.cores[i])
                               : value_of_fast<F>(plan, state.cores[i], state.sums[0][i], state.sums[1][i]);
      state.values[i] = state.values[i] == state.values[i] ? state.values[i] : value;
    }
    if (!state.lacks_a_value(0, state.width)) return;
  }
}

template <class F>
void tile_pass(const ColumnPass& pass, Range tile) {
  ColumnReader reader(pass);
  PackState state = {};
  const bool folded = pass.columns.folded(),
             anchored = folded && (pass.stage != Stage::fast || F::matches_sums || pass.plan.logs);
  for (Index first = tile.begin; first < tile.end; first += state.width) {
    const Index count = lesser(state.width, tile.end - first);
    for (Index i = 0; i < state.width; ++i) state.values[i] = i < count ? not_a_number : 0;
    for (Index i = 0; i < count && anchored; ++i) {
      const Index slice = pass.columns[first + i].slice;
      const scalar::Anchor<double>& anchor = pass.anchors[slice];
      const double fields[] = {anchor.p, anchor.q, anchor.peak_p, anchor.peak_q};
      for (int k = 0; k < 4; ++k) state.anchors[k][i] = fields[k];
      state.values[i] = pass.values[slice];
    }
    if (!state.lacks_a_value(0, state.width)) continue;
    reader.seek(first, count);
    if (folded) {
      sum_stage<F>(pass.stage, reader, pass, state);
      const auto& s = state.sums;
      for (Index i = 0; i < count; ++i)
        pass.parts[first + i] = {s[0][i], s[1][i], s[2][i], s[3][i], s[4][i], s[5][i]};
    } else {
      settle_pack<F>(reader, pass, state);
      std::copy_n(state.values, count, pass.values + first);
    }
  }
}

inline distributions::TileFunction pick_tile(Formula formula) {
  return with_formula(formula, [](auto f) -> distributions::TileFunction { return &tile_pass<decltype(f)>; });
}
