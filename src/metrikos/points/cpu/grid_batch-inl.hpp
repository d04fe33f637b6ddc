// The batch for weights and for columns. Included in the namespace of each lane type.
//
// It compacts the pairs that are in range, and count_packed() does the rest, so no branch depends on a pair.

/// The two highest bins of distance, summed in registers. Of logarithmic bins they hold nearly all the pairs.
class TopBins {
  using V = Narrow<double>;

 public:
  static constexpr int bins = 2;

  /// Limit k from the top, and 0 where there are no more.
  static double limit(const points::Ruler& rows, std::uint64_t k) {
    return k < rows.count ? rows.limits[rows.count - 1 - k] : 0;
  }

  METRIKOS_FN explicit TopBins(const points::Ruler& rows)
      : limits_{V(limit(rows, 0)), V(limit(rows, 1)), V(limit(rows, 2))} {}

  /// Returns the lanes that are below both bins.
  METRIKOS_FN auto add(V separation, V a_weight, V b_weight) {
    METRIKOS_UNROLL
    for (int k = 0; k < bins; ++k) {
      count_if_less(below_[k], separation, limits_[k]);
      accumulate_chosen(sums_[k], but_not(is_less(separation, limits_[k]), is_less(separation, limits_[k + 1])),
                        a_weight, b_weight);
    }
    return is_less(separation, limits_[bins]);
  }

  /// `lower` is the number of lanes that add() has returned.
  METRIKOS_FN void finish(const points::Ruler& rows, Index lower, points::Histogram& histogram) const {
    const Index second = total_of(below_[1]), top = static_cast<Index>(rows.count) - 1;
    histogram.add_whole(top, total_of(below_[0]) - second, sum_of_lanes(sums_[0]));
    histogram.add_whole(top - 1, second - lower, sum_of_lanes(sums_[1]));
  }

 private:
  V limits_[bins + 1], sums_[bins] = {V(0), V(0)};
  Bits<V> below_[bins] = {Bits<V>(0), Bits<V>(0)};
};

template <class Shape, bool wraps>
class GridBatch {
  using V = Narrow<double>;
  static constexpr int step = lane_count<V>, held = lesser(cell_size / step, vector_registers / 8);
  static constexpr bool has_cone = std::is_same_v<Shape, RpPi<true>>;

 public:
  GridBatch(const points::Task<double>& task, const points::GridTable& table, points::Histogram& histogram)
      : task_(task), table_(table), grid_(table.grid), histogram_(histogram), shape_(grid_) {
    // TopBins pays if it takes half of the pairs of uniform points.
    const double below_top = TopBins::limit(grid_.rows, TopBins::bins);
    const bool pays =
        !Shape::has_columns && below_top < Binning<Shape::norm>::separation_at(0.8) * shape_.reach;
    inner_reach_ = pays ? below_top : shape_.reach;
  }

  const Shape& shape() const { return shape_; }
  double reach() const { return shape_.reach; }

  /// With columns, the pairs of two boxes are known to share a slot only below the first row.
  METRIKOS_FN std::pair<int, int> slots_between(double near, double far) const {
    if (Shape::has_columns) return {0, far < grid_.floor ? 0 : 1};
    return {grid_.rows.slot_of(near), grid_.rows.slot_of(far)};
  }

  METRIKOS_FN void add_whole(int slot, int level, Index node) {
    if (slot == 0) return;
    histogram_.add_whole(slot, size_ * task_.b.points_in(task_.b.cells_under(level, node)),
                         task_.a.total(0, cell_) * task_.b.total(level, node));
  }

  void start(Index cell) {
    cell_ = cell;
    size_ = task_.a.points_in({cell, cell + 1});
    bounds_ = task_.a.bounds(0, cell);
    if constexpr (has_cone) cone_ = Cone(bounds_.low, bounds_.high, shape_.width);
  }

  METRIKOS_FN void add(Index cell, int /*bottom*/, int /*top*/) {
    if (greater(inner_.count, outer_.count) >= inner_.capacity) finish();
    const V low[3] = {V(bounds_.low[0]), V(bounds_.low[1]), V(bounds_.low[2])};
    const V high[3] = {V(bounds_.high[0]), V(bounds_.high[1]), V(bounds_.high[2])};
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    const Shape shape = shape_;
    const Cone cone = cone_;
    const double inner_reach = inner_reach_;
    const double* const from = task_.b.cell(cell);
    const bool weighted = !Shape::has_columns || grid_.weighted;
    const double* const weights = weighted ? task_.b.weights + cell * cell_size : from;
    for (int i = 0; i < cell_size; i += step) {
      const V point[3] = {load<V>(from + i), load<V>(from + cell_size + i), load<V>(from + 2 * cell_size + i)};
      const V near = nearest_by<wraps>(shape, point, low, high, sides), weight = load<V>(weights + i);
      auto inner = is_less(near, V(inner_reach));
      if constexpr (has_cone) inner = but_not(inner, cone.excludes(point));
      inner_.append(point, weight, inner, weighted);
      if (!Shape::has_columns) outer_.append(point, weight, but_not(is_less(near, V(shape.reach)), inner));
    }
  }

  void finish() {
    const double* const cell = task_.a.cell(cell_);
    if constexpr (Shape::has_columns) {
      grid_.weighted ? meet<Use::weighted>(cell, inner_) : meet<Use::unweighted>(cell, inner_);
    } else {
      meet<Use::top_only>(cell, outer_);
      inner_reach_ < shape_.reach ? meet<Use::top_first>(cell, inner_) : meet<Use::weighted>(cell, inner_);
    }
    drain();
  }

  /// The pairs inside the cell. Each point meets a copy of the cell that has only those before it.
  void add_own_pairs() {
    const double* const x = task_.a.cell(cell_);
    double earlier[3 * cell_size];
    std::fill_n(earlier, 3 * cell_size, infinity);
    for (int j = 0; j < size_; ++j) {
      for (int axis = 0; axis < 3; ++axis) inner_.x[axis][0] = x[axis * cell_size + j];
      inner_.value[0] = grid_.weighted ? task_.a.weights[cell_ * cell_size + j] : 0;
      inner_.count = 1;
      grid_.weighted ? meet<Use::weighted>(earlier, inner_) : meet<unweighted>(earlier, inner_);
      for (int axis = 0; axis < 3; ++axis) earlier[axis * cell_size + j] = x[axis * cell_size + j];
    }
  }

 private:
  /// What becomes of the pairs: they are packed, or go to TopBins first, or can go nowhere else.
  enum class Use { unweighted, weighted, top_first, top_only };
  /// Counts without columns always have weights here.
  static constexpr Use unweighted = Shape::has_columns ? Use::unweighted : Use::weighted;

  /// Takes the pairs of the candidates and the cell with these coordinates, and drops the candidates.
  template <Use use>
  void meet(const double* cell, Candidates<double>& others) {
    for (int first = 0; first < size_; first += held * step) {
      for (int next = 0; next < others.count;) {
        next = pack<use>(cell, first, others, next);
        if (pairs_.count >= Packed::capacity) drain();
      }
    }
    others.count = 0;
  }

  /// Takes the cell's vectors from `first` and the candidates from `next`. Returns where it ran out of room.
  template <Use use>
  HWY_NOINLINE int pack(const double* cell, int first, const Candidates<double>& others, int next) {
    constexpr bool weighted = use != Use::unweighted, has_top = use == Use::top_first || use == Use::top_only;
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    const Shape shape = shape_;
    TopBins top(grid_.rows);
    V targets[held][3], target_weight[held];
    METRIKOS_UNROLL
    for (int k = 0; k < held; ++k) {
      METRIKOS_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        targets[k][axis] = load<V>(cell + axis * cell_size + first + k * step);
      target_weight[k] = weighted ? load<V>(task_.a.weights + cell_ * cell_size + first + k * step) : V(0);
    }
    Index count = pairs_.count;
    for (const int end = others.count; next < end && count < Packed::capacity; ++next) {
      const V point[3] = {V(others.x[0][next]), V(others.x[1][next]), V(others.x[2][next])};
      const V weight(weighted ? others.value[next] : 0);
      METRIKOS_UNROLL
      for (int k = 0; k < held; ++k) {
        V part[Shape::parts];
        auto chosen = shape.measure(pair_of<Shape::norm, wraps>(targets[k], point, sides), part);
        if (has_top) chosen = top.add(part[0], target_weight[k], weight);
        if (use == Use::top_only) continue;
        METRIKOS_UNROLL
        for (int p = 0; p < Shape::parts; ++p) store_chosen(part[p], chosen, pairs_.part[p] + count);
        if (weighted) store_chosen(target_weight[k] * weight, chosen, pairs_.weight + count);
        count += count_chosen(chosen);
      }
    }
    if (has_top) top.finish(grid_.rows, count - pairs_.count, histogram_);
    pairs_.count = static_cast<int>(count);
    return next;
  }

  void drain() {
    if (pairs_.count == 0) return;
    grid_.weighted ? count_packed<Shape, true>(table_, pairs_, histogram_)
                   : count_packed<Shape, !Shape::has_columns>(table_, pairs_, histogram_);
  }

  const points::Task<double>& task_;
  const points::GridTable& table_;
  const points::Grid& grid_;
  points::Histogram& histogram_;
  Shape shape_;
  Index cell_ = 0, size_ = 0;
  points::Bounds<double> bounds_{};
  Cone cone_;
  double inner_reach_;  ///< candidates that are no nearer than this are the outer ones
  Candidates<double> inner_, outer_;
  Packed pairs_{};
};
