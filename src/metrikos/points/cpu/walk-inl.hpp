// Finds the neighbours of each cell. Included in the namespace of each lane type.

/// Walks the tree of `b` for each cell of `a`. The cells that need the minimum-image convention go to the
/// `Wrapping` batch, and the rest to the `Direct` one.
template <class Real, class Direct, class Wrapping>
class Walk {
  using V = Narrow<Real>;

 public:
  template <class... Target>
  explicit Walk(const points::Task<Real>& task, Target&... target)
      : task_(task), direct_(task, target...), wrapping_(task, target...) {}

  /// Without `prunes`, each cell meets every other.
  template <bool prunes>
  void count_cells(Range cells) {
    const CallLimits limits = call_limits();
    for (Index k = cells.begin; k < cells.end && !limits.must_stop(); ++k) count<prunes>(task_.cell(k));
  }

 private:
  template <bool prunes>
  void count(Index cell) {
    bounds_ = task_.a.bounds(0, cell);
    first_ = task_.same ? cell + 1 : 0;
    direct_.start(cell);
    wrapping_.start(cell);
    if (task_.same) wrapping_.add_own_pairs();
    if constexpr (prunes) {
      visit(task_.b.top, 0);
    } else {
      const int top = task_.bins.edges - 1;
      for (Index other = first_; other < task_.b.cells(); ++other) {
        task_.sides[0] < infinity ? wrapping_.add(other, 0, top) : direct_.add(other, 0, top);
      }
    }
    direct_.finish();
    wrapping_.finish();
  }

  /// The fan of boxes that starts at `first`.
  void visit(int level, Index first) {
    using points::fan;
    const V low[3] = {V(bounds_.low[0]), V(bounds_.low[1]), V(bounds_.low[2])};
    const V high[3] = {V(bounds_.high[0]), V(bounds_.high[1]), V(bounds_.high[2])};
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    Real near[fan], far[fan], direct[fan];
    unsigned within = 0;
    for (int k = 0; k < fan; k += lane_count<V>) {
      const Real* const box = task_.b.box(level, first) + k;
      const V other_low[3] = {load<V>(box), load<V>(box + fan), load<V>(box + 2 * fan)};
      const V other_high[3] = {load<V>(box + 3 * fan), load<V>(box + 4 * fan), load<V>(box + 5 * fan)};
      const Reach<V> between = reach_by(direct_.shape(), low, high, other_low, other_high, sides);
      store(between.near, near + k);
      store(between.far, far + k);
      store(between.direct, direct + k);
      within |= chosen_bits(is_less(between.near, V(direct_.reach()))) << k;
    }
    const int shift = points::fan_bits * level;
    const Index begin = (first_ >> shift) - first, end = ((task_.b.cells() - 1) >> shift) + 1 - first;
    within &= (1U << lesser<Index>(end, fan)) - (1U << std::clamp<Index>(begin, 0, lesser<Index>(end, fan)));
    for (; within != 0; within &= within - 1) {
      const int k = __builtin_ctz(within);
      const auto [lowest, highest] = direct_.slots_between(near[k], far[k]);
      if (lowest == highest && (first + k) << shift >= first_) {
        direct_.add_whole(lowest, level, first + k);
      } else if (level > 0) {
        visit(level - 1, (first + k) * fan);
      } else if (direct[k] < 0) {
        wrapping_.add(first + k, lowest, highest - 1);
      } else {
        direct_.add(first + k, lowest, highest - 1);
      }
    }
  }

  const points::Task<Real>& task_;
  Index first_ = 0;
  points::Bounds<Real> bounds_{};
  Direct direct_;
  Wrapping wrapping_;
};

template <class Real, Norm norm, bool prunes>
void count_cells(const points::Task<Real>& task, Range cells, Index* slots) {
  using Walker = Walk<Real, Batch<Real, norm, false>, Batch<Real, norm, true>>;
  std::make_unique<Walker>(task, slots)->template count_cells<prunes>(cells);
}

template <class Shape>
void count_grid(const points::Task<double>& task, Range cells, const points::GridTable& table,
                points::Histogram& histogram) {
  using Walker = Walk<double, GridBatch<Shape, false>, GridBatch<Shape, Shape::can_wrap>>;
  std::make_unique<Walker>(task, table, histogram)->template count_cells<true>(cells);
}

inline points::GridFunction pick_grid_count(const points::Grid& grid) {
  return with_binning(grid, [](auto shape) -> points::GridFunction { return count_grid<decltype(shape)>; });
}

template <class Real>
points::CountFunction<Real> pick_count(Norm norm, points::Kernel kernel) {
  return points::with_norm(norm, [kernel](auto n) -> points::CountFunction<Real> {
    return kernel == points::Kernel::cells ? count_cells<Real, n(), true> : count_cells<Real, n(), false>;
  });
}
