// Compares nearby points with a cell's 32, which are held in registers. The cell's box bounds their distances,
// so only the edges in that range are tested. Included in the namespace of each lane type.

using points::cell_size;

/// Points that may be near the cell. Each has a value: its separation from the cell's box, or its weight.
template <class Real>
struct Candidates {
  static constexpr int capacity = 512;
  alignas(64) Real x[3][capacity + cell_size + 16], value[capacity + cell_size + 16];
  int count = 0;

  template <class V, class Mask>
  METRIKOS_FN void append(const V (&point)[3], V lane_value, Mask mask, bool has_value = true) {
    const int at = count;
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) store_chosen(point[axis], mask, x[axis] + at);
    if (has_value) store_chosen(lane_value, mask, value + at);
    count = at + count_chosen(mask);
  }

  /// Keeps those nearer than `limit`, and moves the others to `rest`.
  METRIKOS_FN void keep_nearer(Real limit, Candidates& rest) {
    using V = Narrow<Real>;
    const int before = std::exchange(count, 0);
    rest.count = 0;
    store(V(std::numeric_limits<Real>::quiet_NaN()),
          value + before);  // neither side takes the lanes past the end
    for (int i = 0; i < before; i += lane_count<V>) {
      const V point[3] = {load<V>(x[0] + i), load<V>(x[1] + i), load<V>(x[2] + i)}, near = load<V>(value + i);
      rest.append(point, near, is_at_most(V(limit), near));
      append(point, near, is_less(near, V(limit)));
    }
  }
};

/// Whole cells are added to a batch, which counts all their pairs in the slot above its `top` edge and then
/// moves down those that turn out to be nearer.
template <class Real, Norm norm, bool wraps>
class Batch {
  using V = Narrow<Real>;
  static constexpr int step = lane_count<V>;
  /// Vectors of the cell that are in registers at once.
  static constexpr int held = lesser(cell_size / step, vector_registers / 8);

 public:
  Batch(const points::Task<Real>& task, Index* slots) : task_(task), bins_(task.bins), slots_(slots) {}

  static Binning<norm> shape() { return {}; }
  Real reach() const { return bins_.limits[bins_.edges - 1]; }

  /// The lowest and the highest slot of pairs with separations in this range.
  METRIKOS_FN std::pair<int, int> slots_between(Real near, Real far) const {
    return {bins_.slot_of(near), bins_.slot_of(far)};
  }

  /// A box of `b` whose pairs are all in one slot.
  METRIKOS_FN void add_whole(int slot, int level, Index node) {
    slots_[slot] += size_ * task_.b.points_in(task_.b.cells_under(level, node));
  }

  void start(Index cell) {
    cell_ = task_.a.cell(cell);
    size_ = task_.a.points_in({cell, cell + 1});
    bounds_ = task_.a.bounds(0, cell);
  }

  /// A cell of `b` whose pairs can straddle only the edges from `bottom` to `top`.
  METRIKOS_FN void add(Index cell, int bottom, int top) {
    // A batch may test one edge more than a cell needs, which costs less than ending it.
    if (pairs_ > 0 && (top > top_ || top + 1 < top_ || near_.count >= near_.capacity)) finish();
    if (pairs_ == 0) top_ = bottom_ = top;
    bottom_ = lesser(bottom_, bottom);
    pairs_ += size_ * task_.b.points_in({cell, cell + 1});
    const V low[3] = {V(bounds_.low[0]), V(bounds_.low[1]), V(bounds_.low[2])};
    const V high[3] = {V(bounds_.high[0]), V(bounds_.high[1]), V(bounds_.high[2])};
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])}, limit(bins_.limits[top_]);
    const Real* const from = task_.b.cell(cell);
    for (int i = 0; i < cell_size; i += step) {
      const V point[3] = {load<V>(from + i), load<V>(from + cell_size + i), load<V>(from + 2 * cell_size + i)};
      const V separation = nearest<norm, wraps>(point, low, high, sides);
      near_.append(point, separation, is_less(separation, limit));
    }
  }

  void finish() {
    if (pairs_ == 0) return;
    slots_[top_ + 1] += std::exchange(pairs_, 0);
    // Most pairs lie past a third of the top edge. Where many edges do too, a lookup is cheaper than comparing.
    constexpr int most_edges = step >= 16 ? 16 : step >= 8 ? 8 : 5;
    const Real third = bins_.limits[top_] / static_cast<Real>(Binning<norm>::separation_at(3));
    top_ - bottom_ >= most_edges&& bins_.limits[top_ - most_edges] > third ? look_up() : compare();
    near_.count = 0;
  }

  /// The pairs inside the cell.
  void add_own_pairs() {
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    int count = 0;
    for (int j = 1; j < size_; count += j++) {
      const V point[3] = {V(cell_[j]), V(cell_[cell_size + j]), V(cell_[2 * cell_size + j])};
      for (int i = 0; i < j; i += step) {
        const V targets[3] = {load<V>(cell_ + i), load<V>(cell_ + cell_size + i),
                              load<V>(cell_ + 2 * cell_size + i)};
        store(separation<norm, wraps>(targets, point, sides), separations_ + count + i);
      }
    }
    add_to_slots(count);
  }

 private:
  /// Calls `use(k, separations)` for each of the cell's vectors, against some of the candidates.
  template <class Use>
  METRIKOS_FN void for_each_vector(const Candidates<Real>& others, int first, int end, Use& use) const {
    const V sides[3] = {V(task_.sides[0]), V(task_.sides[1]), V(task_.sides[2])};
    for (int i = 0; i < size_; i += held * step) {
      V targets[held][3];
      METRIKOS_UNROLL
      for (int k = 0; k < 3 * held; ++k)
        targets[k / 3][k % 3] = load<V>(cell_ + k % 3 * cell_size + i + k / 3 * step);
      for (int j = first; j < end; ++j) {
        const V point[3] = {V(others.x[0][j]), V(others.x[1][j]), V(others.x[2][j])};
        METRIKOS_UNROLL
        for (int k = 0; k < held; ++k) use(k, separation<norm, wraps>(targets[k], point, sides));
      }
    }
  }

  template <int edges>
  struct CountBelow {
    static constexpr int chains = edges <= 2 ? 2 : 1;
    V limits[edges];
    Bits<V> below[edges][chains];

    METRIKOS_FN CountBelow(const Real* all, int top) {
      METRIKOS_UNROLL
      for (int e = 0; e < edges; ++e) {
        limits[e] = V(top >= e ? all[top - e] : 0);
        for (Bits<V>& chain : below[e]) chain = Bits<V>(0);
      }
    }
    METRIKOS_FN void operator()(int k, V separation) {
      METRIKOS_UNROLL
      for (int e = 0; e < edges; ++e) count_if_less(below[e][k % chains], separation, limits[e]);
    }
  };

  /// Tests the `edges` edges from `top` down.
  template <int edges>
  void compare_with(const Candidates<Real>& others, int top) {
    if (others.count == 0) return;
    CountBelow<edges> counter(bins_.limits, top);
    for_each_vector(others, 0, others.count, counter);
    METRIKOS_UNROLL
    for (int e = 0; e < edges; ++e) {
      if (e > top) break;
      const Index below = total_of(edges <= 2 ? counter.below[e][0] + counter.below[e][counter.chains - 1]
                                              : counter.below[e][0]);
      slots_[top - e] += below;
      slots_[top - e + 1] -= below;
    }
  }

  /// A point is tested only against the edges beyond its separation from the cell's box: one or two, for most.
  template <int edges = 1>
  void compare() {
    if constexpr (edges < 4) {
      if (top_ - edges < bottom_) return compare_with<edges>(near_, top_);
      near_.keep_nearer(bins_.limits[top_ - edges], far_);
      compare_with<edges>(far_, top_);
      compare<edges + 1>();
    } else {
      for (int top = top_; top >= bottom_ && near_.count > 0; top -= edges) {
        if (top < top_) near_.keep_nearer(bins_.limits[top], far_);
        compare_with<edges>(near_, top);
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

  void look_up() {
    for (int first = 0; first < near_.count; first += at_once) {
      KeepBelow keeper(bins_.limits[top_], separations_);
      for_each_vector(near_, first, lesser(first + at_once, near_.count), keeper);
      const auto count = static_cast<int>(keeper.next - separations_);
      slots_[top_ + 1] -= count;
      add_to_slots(count);
    }
  }

  /// With so many bins the counting waits for memory, so it has a loop of its own, in which the waits overlap.
  HWY_NOINLINE void add_by_spacing(int count) {
    using Doubles = Narrow<double>;
    const Positions<double, Doubles> positions(*bins_.spacing);
    const Doubles sure(bins_.spacing->sure);
    std::uint64_t slots[at_once * cell_size + step];
    for (int i = 0; i < count; i += lane_count<Doubles>) {
      const Doubles position = positions.of(load<Doubles>(separations_ + i));
      Doubles doubt(0);
      store(as_integers(slots_at(position, doubt)), slots + i);
      for (unsigned doubts = chosen_bits(is_less(sure, doubt)); doubts != 0; doubts &= doubts - 1) {
        if (const int k = i + __builtin_ctz(doubts); k < count) slots[k] = bins_.slot_of(separations_[k]);
      }
    }
    for (int i = 0; i < count; ++i) __builtin_prefetch(slots_ + slots[i]);
    for (int i = 0; i < count; ++i) ++slots_[slots[i]];
  }

  METRIKOS_FN void add_to_slots(int count) {
    if (bins_.spacing != nullptr) return add_by_spacing(count);
    const points::Bins<Real> bins = bins_;
    Index* const slots = slots_;
    const auto first = static_cast<scalar::Bits<Real>>(bins.first_key);
    const V lowest(scalar::from_bits<Real>(first << bins.shift)), highest(bins.limits[bins.edges - 1]);
    for (int i = 0; i < count; i += step) {
      const V inside = lesser(greater(load<V>(separations_ + i), lowest), highest);
      store(shift_right_by(to_bits(inside), bins.shift) - Bits<V>(first), keys_ + i);
    }
    // A slot is counted some steps after it is found, so that the store's address is known early. Otherwise, if
    // the slots' page happens to share its low address bits with a table's, an Intel core makes each lookup
    // wait for the store before it, and runs at half the speed.
    constexpr int lag = 16;
    const auto find = [&](int i) { keys_[i] = bins.slot_at(separations_[i], static_cast<int>(keys_[i])); };
    const int ahead = lesser(count, lag);
    for (int i = 0; i < ahead; ++i) find(i);
    for (int i = lag; i < count; ++i) {
      find(i);
      ++slots[keys_[i - lag]];
    }
    for (int i = count - ahead; i < count; ++i) ++slots[keys_[i]];
  }

  static constexpr int at_once = 32;
  const points::Task<Real>& task_;
  points::Bins<Real> bins_;
  Index* slots_;
  const Real* cell_ = nullptr;
  Index size_ = 0, pairs_ = 0;
  points::Bounds<Real> bounds_{};
  int top_ = 0, bottom_ = 0;
  Candidates<Real> near_, far_;
  alignas(64) Real separations_[at_once * cell_size + step];
  alignas(64) scalar::Bits<Real> keys_[at_once * cell_size + step];
};
