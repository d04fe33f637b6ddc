// Finds the neighbours of each cell. Included in the namespace of each lane type.

/// Walks the tree of `b` for each cell of `a`. The cells that it finds go to the batch of their Image.
template <class Real, class AnyBatch>
class Walk {
  using V = Narrow<Real>;

 public:
  template <class... Target>
  explicit Walk(const points::Task<Real>& task, Target&... target)
      : task_(task),
        direct_(task, Image::own, target...),
        shifted_(task, Image::shifted, target...),
        mixed_(task, Image::mixed, target...) {}

  /// Without `prunes`, each cell meets every other.
  void count_cells(Range cells, bool prunes) {
    const CallLimits limits = call_limits();
    for (Index k = cells.begin; k < cells.end && !limits.must_stop(); ++k) count(task_.cell(k), prunes);
  }

 private:
  void count(Index cell, bool prunes) {
    bounds_ = task_.a.bounds(0, cell);
    first_ = task_.same ? cell + 1 : 0;
    const bool has_box = task_.sides[0] < infinity;
    direct_.start(cell);
    if (has_box) mixed_.start(cell);
    folds_ = has_box && mixed_.folds();
    if (folds_) shifted_.start(cell);
    if (task_.same) (has_box ? mixed_ : direct_).add_own_pairs();
    if (prunes) {
      visit(task_.b.top, 0);
    } else {
      const int top = task_.bins.edges - 1;
      for (Index other = first_; other < task_.b.cells(); ++other)
        (has_box ? mixed_ : direct_).add(other, 0, top);
    }
    direct_.finish();
    if (folds_) shifted_.finish();
    if (has_box) mixed_.finish();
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
      const bool is_whole = (first + k) << shift >= first_;
      if constexpr (AnyBatch::has_columns) {
        if (is_whole && direct_.add_repeats(level, first + k)) continue;
      }
      const auto [lowest, highest] = direct_.slots_between(near[k], far[k]);
      if (lowest == highest && is_whole) {
        direct_.add_whole(lowest, level, first + k);
      } else if (level > 0) {
        visit(level - 1, (first + k) * fan);
      } else {
        (!(direct[k] < 0)                     ? direct_
         : folds_ && has_one_image(first + k) ? shifted_
                                              : mixed_)
            .add(first + k, lowest, highest - 1);
      }
    }
  }

  /// Whether along each axis all pairs with this cell are within half a side, or all are beyond.
  bool has_one_image(Index cell) const {
    const points::Bounds<Real> other = task_.b.bounds(0, cell);
    bool straddles = false;
    for (int axis = 0; axis < 3; ++axis) {
      const Real least = greater(bounds_.low[axis] - other.high[axis], other.low[axis] - bounds_.high[axis]);
      const Real most = greater(bounds_.high[axis] - other.low[axis], other.high[axis] - bounds_.low[axis]);
      straddles |= (least <= task_.sides[axis] / 2) & (most >= task_.sides[axis] / 2);
    }
    return !straddles;
  }

  const points::Task<Real>& task_;
  bool folds_ = false;  ///< whether the reach is so near half a side that the cell's frame needs its sides
  Index first_ = 0;
  points::Bounds<Real> bounds_{};
  AnyBatch direct_, shifted_, mixed_;
};

template <class Real, Norm norm, bool prunes>
void count_cells(const points::Task<Real>& task, Range cells, const points::BinTable<Real>& table,
                 points::Histogram& histogram) {
  std::make_unique<Walk<Real, Batch<Real, norm>>>(task, table, histogram)->count_cells(cells, prunes);
}

template <class Shape>
void count_grid(const points::Task<double>& task, Range cells, const points::GridTable& table,
                points::Histogram& histogram) {
  std::make_unique<Walk<double, GridBatch<Shape>>>(task, table, histogram)->count_cells(cells, true);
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
