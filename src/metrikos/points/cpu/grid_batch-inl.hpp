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

template <class Shape>
class GridBatch {
  using V = Narrow<double>;
  using Metric = Binning<Shape::norm>;
  using Near = Neighbours<double, Shape::norm>;
  static constexpr int step = lane_count<V>, held = lesser(cell_size / step, vector_registers / 8);
  static constexpr bool has_cone = std::is_same_v<Shape, RpPi<true>>;

 public:
  static constexpr bool has_columns = Shape::has_columns;

  GridBatch(const points::Task<double>& task, Image image, const points::GridTable& table,
            points::Histogram& histogram)
      : task_(task),
        grid_(table.grid),
        slotting_{table.row_spacing, table.column_spacing, grid_.stride},
        histogram_(histogram),
        shape_(grid_),
        local_shape_(shape_),
        near_(task, has_columns ? std::sqrt(grid_.reach) : Metric::distance_at(shape_.reach), image),
        repeats_(task, grid_, histogram) {
    // TopBins pays if it takes half of the pairs of uniform points.
    const double below_top = TopBins::limit(grid_.rows, TopBins::bins);
    const bool pays = !has_columns && below_top < Metric::separation_at(0.8) * shape_.reach;
    inner_reach_ = pays ? below_top : shape_.reach;
    pairs_.grid = &grid_;
  }

  const Shape& shape() const { return shape_; }
  double reach() const { return shape_.reach; }

  /// With columns, the pairs of two boxes are known to share a slot only below the first row.
  METRIKOS_FN std::pair<int, int> slots_between(double near, double far) const {
    if (has_columns) return {0, far < grid_.floor ? 0 : 1};
    return {grid_.rows.slot_of(near), grid_.rows.slot_of(far)};
  }

  METRIKOS_FN void add_whole(int slot, int level, Index node) {
    if (slot == 0) return;
    histogram_.add_whole(slot, near_.size() * task_.b.points_in(task_.b.cells_under(level, node)),
                         task_.a.total(0, cell_) * task_.b.total(level, node));
  }

  /// Counts a box of `b`, and returns true, if it or the cell is one point repeated.
  METRIKOS_FN bool add_repeats(int level, Index node) { return repeats_.add(level, node); }

  bool folds() const { return near_.folds(); }

  void start(Index cell) {
    cell_ = cell;
    near_.start(cell);
    local_shape_ = shape_.scaled(near_.scale() * Near::leeway);
    if constexpr (has_columns) repeats_.start(cell);
    if constexpr (has_cone) {
      const points::Bounds<double> bounds = task_.a.bounds(0, cell);
      cone_ = Cone(bounds.low, bounds.high, shape_.width);
    }
  }

  METRIKOS_FN void add(Index cell, int /*bottom*/, int /*top*/) {
    if (near_.is_full()) finish();
    near_.template add<false>(cell, local_shape_);
    if constexpr (has_cone) near_.exclude(outside_cone(cell));
  }

  void finish() {
    const double* const cell = near_.own();
    near_.list(shape_.reach, inner_);
    if constexpr (has_columns) {
      if (grid_.weighted) {
        meet<Use::weighted>(cell, inner_);
      } else if (!passes_in_f32()) {
        meet<Use::unweighted>(cell, inner_);
      }
    } else if (inner_reach_ < shape_.reach) {
      inner_.keep_below(near_.key_limit(inner_reach_), outer_);
      meet<Use::top_only>(cell, outer_);
      meet<Use::top_first>(cell, inner_);
    } else {
      meet<Use::weighted>(cell, inner_);
    }
    near_.clear();
    drain();
  }

  /// The pairs inside the cell. Each point meets a copy of the cell that has only those before it.
  void add_own_pairs() {
    if constexpr (has_columns) {
      if (repeats_.add_own_pairs()) return;
    }
    double earlier[3 * cell_size];
    std::fill_n(earlier, 3 * cell_size, infinity);
    const unsigned first = near_.hold(cell_);
    inner_.end_at(1);
    for (int j = 0; j < near_.size(); ++j) {
      inner_.keys[0] = scalar::from_bits<float>(first + j);
      grid_.weighted ? meet<Use::weighted>(earlier, inner_) : meet<unweighted>(earlier, inner_);
      for (int axis = 0; axis < 3; ++axis) earlier[axis * cell_size + j] = near_.own()[axis * cell_size + j];
    }
    near_.clear();
  }

 private:
  /// What becomes of the pairs: they are packed, or go to TopBins first, or can go nowhere else.
  enum class Use { unweighted, weighted, top_first, top_only };
  /// Counts without columns always have weights here.
  static constexpr Use unweighted = has_columns ? Use::unweighted : Use::weighted;

  /// A bit for each of the cell's points.
  METRIKOS_FN unsigned outside_cone(Index cell) const {
    const double* const from = task_.b.cell(cell);
    unsigned excluded = 0;
    for (int i = 0; i < cell_size; i += step) {
      const V point[3] = {load<V>(from + i), load<V>(from + cell_size + i), load<V>(from + 2 * cell_size + i)};
      excluded |= chosen_bits(cone_.excludes(point)) << i;
    }
    return excluded;
  }

  /// Whether the first pass has taken the candidates.
  bool passes_in_f32() {
    if constexpr (has_first_pass && Shape::can_wrap) {
      if (!pass_.prepare(near_, slotting_, inner_.count, shape_, std::sqrt(grid_.reach))) return false;
      pass_.count(near_, inner_, local_shape_, slotting_, histogram_, [&](const double* a, const double* b) {
        ++histogram_.counts()[slot_of_pair(shape_, grid_, task_.sides, a, b)];
      });
      return true;
    } else {
      return false;
    }
  }

  /// Takes the pairs of the candidates and the cell with these coordinates.
  template <Use use>
  void meet(const double* cell, const Candidates& others) {
    for (int first = 0; first < near_.size(); first += held * step) {
      for (int next = 0; next < others.count;) {
        next = Shape::can_wrap && near_.wraps() ? pack<use, Shape::can_wrap>(cell, first, others, next)
                                                : pack<use, false>(cell, first, others, next);
        if (pairs_.count >= packed_capacity) drain();
      }
    }
  }

  /// Takes the cell's vectors from `first` and the candidates from `next`. Returns where it ran out of room.
  template <Use use, bool wraps>
  HWY_NOINLINE int pack(const double* cell, int first, const Candidates& others, int next) {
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
    V point[3], next_weight(weighted ? near_.weight(others.id(next)) : 0);
    near_.load_source(others.id(next), point);
    for (const int end = others.count; next < end && count < packed_capacity; ++next) {
      const V weight = next_weight;
      V part[held][Shape::parts];
      decltype(is_less(weight, weight)) chosen[held];
      METRIKOS_UNROLL
      for (int k = 0; k < held; ++k) {
        chosen[k] = shape.measure(pair_of<Shape::norm, wraps>(targets[k], point, sides), part[k]);
        if (has_top) chosen[k] = top.add(part[k][0], target_weight[k], weight);
      }
      near_.load_source(others.id(next + 1), point);
      if (weighted) next_weight = V(near_.weight(others.id(next + 1)));
      METRIKOS_UNROLL
      for (int k = 0; k < (use == Use::top_only ? 0 : held); ++k) {
        METRIKOS_UNROLL
        for (int p = 0; p < Shape::parts; ++p) store_chosen(part[k][p], chosen[k], pairs_.part[p] + count);
        if (weighted) store_chosen(target_weight[k] * weight, chosen[k], pairs_.weight + count);
        count += count_chosen(chosen[k]);
      }
    }
    if (has_top) top.finish(grid_.rows, count - pairs_.count, histogram_);
    pairs_.count = static_cast<int>(count);
    return next;
  }

  void drain() {
    if (pairs_.count == 0) return;
    grid_.weighted ? count_packed<Shape, true>(slotting_, pairs_, histogram_)
                   : count_packed<Shape, !has_columns>(slotting_, pairs_, histogram_);
  }

  const points::Task<double>& task_;
  const points::Grid& grid_;
  Slotting slotting_;
  points::Histogram& histogram_;
  Shape shape_, local_shape_;
  Index cell_ = 0;
  Cone cone_;
  double inner_reach_;  ///< candidates that are no nearer than this are the outer ones
  Near near_;
  Repeats<Shape> repeats_;
  Candidates inner_, outer_;
  BinPass<Shape> pass_;
  ExactPairs pairs_;
};
