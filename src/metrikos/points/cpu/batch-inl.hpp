// Compares nearby points with a cell's 32, which are held in registers. The cell's box bounds their distances,
// so only the edges in that range are tested. Included in the namespace of each lane type.

/// Only vector targets have it.
template <Norm norm, int edges, bool folds>
class EdgePass;

/// Whole cells are added to a batch, which counts all their pairs in the slot above its `top` edge and then
/// moves down those that turn out to be nearer.
template <class Real, Norm norm>
class Batch {
  using V = Narrow<Real>;
  using Near = Neighbours<Real, norm>;
  static constexpr int step = lane_count<V>;
  /// Vectors of the cell that are in registers at once.
  static constexpr int held = lesser(cell_size / step, vector_registers / 8);
  static constexpr bool starts_in_f32 = has_first_pass && !is_single<V>;
  static constexpr bool keeps_squares = starts_in_f32 && norm == Norm::l2;

 public:
  static constexpr bool has_columns = false;

  Batch(const points::Task<Real>& task, Image image, const points::BinTable<Real>& table,
        points::Histogram& histogram)
      : task_(task),
        bins_(task.bins),
        slotting_{table.rough_spacing, table.rough_spacing, 1},
        histogram_(histogram),
        slots_(histogram.counts()),
        near_(task, Binning<norm>::distance_at(reach()), image),
        lookup_(table, slots_) {}

  static Binning<norm> shape() { return {}; }
  Real reach() const { return bins_.limits[bins_.edges - 1]; }

  /// The lowest and the highest slot of pairs with separations in this range.
  METRIKOS_FN std::pair<int, int> slots_between(Real near, Real far) const {
    return {bins_.slot_of(near), bins_.slot_of(far)};
  }

  /// A box of `b` whose pairs are all in one slot.
  METRIKOS_FN void add_whole(int slot, int level, Index node) {
    slots_[slot] += near_.size() * task_.b.points_in(task_.b.cells_under(level, node));
  }

  bool folds() const { return near_.folds(); }

  void start(Index cell) { near_.start(cell); }

  /// A cell of `b` whose pairs can straddle only the edges from `bottom` to `top`.
  METRIKOS_FN void add(Index cell, int bottom, int top) {
    // A batch may test one edge more than a cell needs, which costs less than ending it.
    if (pairs_ > 0 && (top > top_ || top + 1 < top_ || near_.is_full())) finish();
    if (pairs_ == 0) top_ = bottom_ = top;
    bottom_ = lesser(bottom_, bottom);
    pairs_ += near_.size() * task_.b.points_in({cell, cell + 1});
    near_.template add<keeps_squares>(cell, shape());
  }

  void finish() {
    if (pairs_ == 0) return;
    slots_[top_ + 1] += std::exchange(pairs_, 0);
    // Most pairs lie past a third of the top edge. Where many edges do too, a lookup is cheaper than comparing.
    constexpr int lanes = starts_in_f32 ? 2 * step : step, most_edges = lanes >= 16 ? 16 : lanes >= 8 ? 8 : 5;
    const Real third = bins_.limits[top_] / static_cast<Real>(Binning<norm>::separation_at(3));
    const bool has_many = top_ - bottom_ >= most_edges && bins_.limits[top_ - most_edges] > third;
    near_.list(bins_.limits[top_], inner_);
    // It is cheaper too in a cell that is far wider than the top edge, since few of its pairs are in range.
    const double twice_top = Binning<norm>::separation_at(2) * bins_.limits[top_];
    const bool is_sparse = top_ - bottom_ >= 4 && near_.is_wider_than(twice_top);
    if (!has_many && !is_sparse) {
      compare();
    } else if (is_sparse || !bins_roughly()) {
      look_up();
    }
    near_.clear();
  }

  /// The pairs inside the cell.
  void add_own_pairs() {
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    const Real* const cell = near_.own();
    Real* next = lookup_.separations();
    for (int j = 1; j < near_.size(); ++j) {
      const V point[3] = {V(cell[j]), V(cell[cell_size + j]), V(cell[2 * cell_size + j])};
      for (int i = 0; i < j; i += step) {
        const V targets[3] = {load<V>(cell + i), load<V>(cell + cell_size + i),
                              load<V>(cell + 2 * cell_size + i)};
        store(separation<norm, true>(targets, point, sides), next + i);
      }
      next += j;
    }
    lookup_.add(lookup_.keep_in_reach(static_cast<int>(next - lookup_.separations())));
  }

 private:
  /// Calls `use(k, separations)` for each of the cell's vectors, against some of the candidates.
  template <bool wraps, class Use>
  METRIKOS_FN void for_each_vector(const Candidates& others, int first, int end, Use& use) const {
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    for (int i = 0; i < near_.size(); i += held * step) {
      V targets[held][3];
      METRIKOS_UNROLL
      for (int k = 0; k < 3 * held; ++k)
        targets[k / 3][k % 3] = load<V>(near_.own() + k % 3 * cell_size + i + k / 3 * step);
      V point[3];
      near_.load_source(others.id(first), point);
      for (int j = first; j < end; ++j) {
        V apart[held];
        METRIKOS_UNROLL
        for (int k = 0; k < held; ++k) apart[k] = separation<norm, wraps>(targets[k], point, sides);
        near_.load_source(others.id(j + 1), point);
        METRIKOS_UNROLL
        for (int k = 0; k < held; ++k) use(k, apart[k]);
      }
    }
  }

  template <int edges>
  struct CountBelow {
    static constexpr int chains = edges <= 2 ? 2 : 1;
    V limits[edges];
    Bits<V> below[edges][chains];

    METRIKOS_FN explicit CountBelow(const Real (&all)[edges]) {
      METRIKOS_UNROLL
      for (int e = 0; e < edges; ++e) {
        limits[e] = V(all[e]);
        for (Bits<V>& chain : below[e]) chain = Bits<V>(0);
      }
    }
    METRIKOS_FN void operator()(int k, V separation) {
      METRIKOS_UNROLL
      for (int e = 0; e < edges; ++e) count_if_less(below[e][k % chains], separation, limits[e]);
    }
  };

  /// Adds to `below` the pairs below each limit, in the tree's own precision.
  template <int edges, bool wraps>
  HWY_NOINLINE void count_below(const Candidates& others, const Real (&limits)[edges],
                                Index (&below)[edges]) const {
    CountBelow<edges> counter(limits);
    for_each_vector<wraps>(others, 0, others.count, counter);
    METRIKOS_UNROLL
    for (int e = 0; e < edges; ++e) {
      below[e] += total_of(edges <= 2 ? counter.below[e][0] + counter.below[e][counter.chains - 1]
                                      : counter.below[e][0]);
    }
  }

  /// The same in f32. Returns the candidates that are left.
  template <int edges, bool folds>
  HWY_NOINLINE const Candidates* count_roughly(const Candidates& others, const Real (&limits)[edges],
                                               Index (&below)[edges]) {
    const EdgePass<norm, edges, folds> pass(near_, limits);
    if (!pass.is_usable()) return &others;
    pass.count(others, below, doubted_);
    backoff_.report(others.count, 2 * doubted_.count);
    return &doubted_;
  }

  /// Tests the `edges` edges from `top` down.
  template <int edges>
  void compare_with(const Candidates& others, int top) {
    if (others.count == 0) return;
    Real limits[edges];
    Index below[edges] = {};
    for (int e = 0; e < edges; ++e) limits[e] = top >= e ? bins_.limits[top - e] : 0;
    const Candidates* left = &others;
    if constexpr (starts_in_f32) {
      if (backoff_.allows(others.count)) {
        left = near_.folds() ? count_roughly<edges, true>(others, limits, below)
                             : count_roughly<edges, false>(others, limits, below);
      }
    }
    if (left->count > 0)
      near_.wraps() ? count_below<edges, true>(*left, limits, below)
                    : count_below<edges, false>(*left, limits, below);
    for (int e = 0; e < edges && e <= top; ++e) {
      slots_[top - e] += below[e];
      slots_[top - e + 1] -= below[e];
    }
  }

  /// A point is tested only against the edges beyond its separation from the cell's box: one or two, for most.
  template <int edges = 1>
  void compare() {
    if constexpr (edges < 4) {
      if (top_ - edges < bottom_) return compare_with<edges>(inner_, top_);
      inner_.keep_below(near_.key_limit(bins_.limits[top_ - edges]), outer_);
      compare_with<edges>(outer_, top_);
      compare<edges + 1>();
    } else {
      for (int top = top_; top >= bottom_ && inner_.count > 0; top -= edges) {
        if (top < top_) inner_.keep_below(near_.key_limit(bins_.limits[top]), outer_);
        compare_with<edges>(inner_, top);
      }
    }
  }

  struct KeepBelow {
    V limit;
    Real* next;

    METRIKOS_FN KeepBelow(Real limit, Real* first) : limit(limit), next(first) {}
    METRIKOS_FN void operator()(int /*k*/, V separation) {
      const auto below = is_less(separation, limit);
      store_chosen(separation, below, next);
      next += count_chosen(below);
    }
  };

  /// Whether the first pass has taken the candidates.
  bool bins_roughly() {
    if constexpr (starts_in_f32) {
      if (const Shells<norm> shells(bins_.limits[top_]);
          pass_.prepare(near_, slotting_, inner_.count, shells, shells.shortest())) {
        const Index taken = pass_.count(near_, inner_, shells.scaled(Near::leeway), slotting_, histogram_,
                                        [&](const Real* a, const Real* b) { add_pair(a, b); });
        slots_[top_ + 1] -= taken;
        return true;
      }
    }
    return false;
  }

  void look_up() {
    constexpr int at_once = Lookup<Real>::capacity / cell_size;
    for (int first = 0; first < inner_.count; first += at_once) {
      KeepBelow keeper(bins_.limits[top_], lookup_.separations());
      const int end = lesser(first + at_once, inner_.count);
      near_.wraps() ? for_each_vector<true>(inner_, first, end, keeper)
                    : for_each_vector<false>(inner_, first, end, keeper);
      const auto count = static_cast<int>(keeper.next - lookup_.separations());
      slots_[top_ + 1] -= count;
      lookup_.add(count);
    }
  }

  HWY_NOINLINE void add_pair(const Real* a, const Real* b) {
    const Real first[3] = {a[0], a[cell_size], a[2 * cell_size]},
               second[3] = {b[0], b[cell_size], b[2 * cell_size]};
    ++slots_[bins_.slot_of(scalar::separation<norm, true>(first, second, task_.sides))];
  }

  const points::Task<Real>& task_;
  points::Bins<Real> bins_;
  Slotting slotting_;
  points::Histogram& histogram_;
  Index* slots_;
  Index pairs_ = 0;
  int top_ = 0, bottom_ = 0;
  Backoff backoff_;
  Near near_;
  Candidates inner_, outer_, doubted_;
  BinPass<Shells<norm>> pass_;
  Lookup<Real> lookup_;
};
