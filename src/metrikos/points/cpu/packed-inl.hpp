// Counts pairs that have been packed side by side. Included in the namespace of each lane type.

constexpr int packed_capacity = 992, packed_room = packed_capacity + 3 * cell_size;

/// How pairs are put into slots.
struct Slotting {
  const points::Spacing &rows, &columns;
  int stride;

  bool has_formula(bool has_columns) const {
    constexpr auto none = points::Spacing::Kind::none;
    return rows.kind != none && (!has_columns || columns.kind != none);
  }
};

/// Pairs in f64. Those that the formula cannot settle are looked up.
struct ExactPairs {
  alignas(64) double part[3][packed_room], weight[packed_room];
  int count = 0;
  const points::Grid* grid = nullptr;
  bool on_edges[2] = {};  ///< whether many rows, and many columns, have been in doubt
};

/// Pairs in f32. Those that the formula cannot settle go to slot 0, which is no bin, and are listed.
struct RoughPairs {
  alignas(64) float part[2][packed_room];
  int count = 0;
  /// A position may be `sure` from its slot's centre, less `spread` over the row's value.
  float sure = 0, spread = 0;
  Place<float> nudge = {0, 0};  ///< takes the values of a lattice off the edges, and leaves them in their slots
  int doubts = 0;
  std::uint16_t doubted[packed_room];
};

/// A block of pairs goes through three stages: it is located, then addressed, then added to the histogram.
template <class Shape, bool weighted, class Pairs>
class PackedCounter {
  using Histogram = points::Histogram;
  using Target = std::conditional_t<weighted, Histogram::Sum, Index>;
  using Addresses = Bits<HalfWide<double>>;  // as many lanes as Floats
  static constexpr bool is_rough = std::is_same_v<Pairs, RoughPairs>;
  using Values = std::conditional_t<is_rough, HalfWide<float>, Wide<double>>;
  static constexpr int step = lane_count<Floats>, block = 32, axes = Shape::has_columns ? 2 : 1;

 public:
  METRIKOS_FN PackedCounter(const Slotting& slotting, Pairs& pairs, Histogram& histogram)
      : slotting_(slotting),
        pairs_(pairs),
        histogram_(histogram),
        rows_(slotting.rows),
        columns_(slotting.columns) {
    if constexpr (is_rough) {
      sure_ = Floats(pairs.sure);
      spread_ = Floats(pairs.spread);
      is_nudged_ = pairs.nudge.row > 0;
    } else {
      sure_ = Floats(static_cast<float>(lesser(slotting.rows.sure, slotting.columns.sure)));
    }
  }

  /// Each stage is a block behind the one before. None then waits for another, and the additions, which are
  /// bound by their stores, overlap with the arithmetic.
  METRIKOS_FN void count() {
    const bool is_spaced = slotting_.has_formula(Shape::has_columns);
    const int size = std::exchange(pairs_.count, 0);
    alignas(64) std::uint64_t bases[block], addresses[2][block];
    alignas(64) float positions[2][2][block];
    for (int k = 0; k < block; ++k) bases[k] = reinterpret_cast<std::uintptr_t>(base(k));
    for (int p = 0; p < Shape::parts; ++p) std::fill_n(pairs_.part[p] + size, block, 0);
    int turn = 0;
    for (int front = 0; front < size + 2 * block; front += block, turn ^= 1) {
      const int middle = front - block, back = middle - block;
      if (is_spaced && front < size) locate(front, positions[turn]);
      if (middle >= 0 && middle < size) {
        std::uint64_t doubts = is_spaced ? address(middle, positions[turn ^ 1], bases, addresses[turn]) : ~0ULL;
        doubts &= (1ULL << lesser(size - middle, int{block})) - 1;
        if (__builtin_expect(doubts != 0, 0)) {
          if constexpr (is_rough) {
            set_aside(middle, doubts, addresses[turn]);
          } else {
            if (is_spaced) note_edges(doubts, positions[turn ^ 1]);
            look_up(middle, doubts, addresses[turn]);
          }
        }
      }
      if (back >= 0) add(back, lesser(size - back, int{block}), addresses[turn ^ 1]);
    }
  }

 private:
  /// The copy of the slots that pair k of a block goes to.
  METRIKOS_FN Target* base(int k) const {
    if constexpr (weighted) {
      return histogram_.sums(k % Histogram::copies);
    } else {
      return histogram_.counts(k % Histogram::copies);
    }
  }

  template <class V = Values>
  METRIKOS_FN Place<V> place_of(int i) const {
    V part[Shape::parts];
    METRIKOS_UNROLL
    for (int p = 0; p < Shape::parts; ++p) part[p] = load<V>(pairs_.part[p] + i);
    return Shape::place(part);
  }

  METRIKOS_FN void locate(int first, float (&positions)[2][block]) const {
    for (int k = 0; k < block; k += lane_count<Values>) {
      Place<Values> place = place_of(first + k);
      if constexpr (is_rough) {
        if (is_nudged_) {
          place.row = place.row + Values(pairs_.nudge.row);
          place.column = place.column + Values(pairs_.nudge.column);
        }
      }
      store(rows_.of(in_f32(place.row)), positions[0] + k);
      if (Shape::has_columns) store(columns_.of(in_f32(place.column)), positions[1] + k);
    }
    if constexpr (!is_rough) {
      if (pairs_.on_edges[0]) settle<0>(first, pairs_.grid->rows, slotting_.rows.interval, positions[0]);
      if (Shape::has_columns && pairs_.on_edges[1])
        settle<1>(first, pairs_.grid->columns, slotting_.columns.interval, positions[1]);
    }
  }

  /// Turns positions into whole slots, by comparing each value with its nearest limit.
  template <int axis>
  METRIKOS_FN void settle(int first, const points::Ruler& ruler, double interval, float* positions) const {
    using Doubles = HalfWide<double>;
    const Floats last(static_cast<float>(ruler.count - 1));
    for (int k = 0; k < block; k += step) {
      Floats unused(0);
      const Floats nearest = slots_at(load<Floats>(positions + k) - Floats(0.5F), unused);
      store(lesser(greater(nearest, Floats(0)), last), positions + k);
    }
    alignas(64) double limits[block];
    if (interval == 0) {
      alignas(64) std::uint64_t nearest[block];
      for (int k = 0; k < block; k += step) store(to_wide_integers(load<Floats>(positions + k)), nearest + k);
      METRIKOS_UNROLL
      for (int k = 0; k < block; ++k) limits[k] = ruler.limits[nearest[k]];
    }
    for (int k = 0; k < block; k += step) {
      const Place<Doubles> place = place_of<Doubles>(first + k);
      const Doubles value = greater(axis == 0 ? place.row : place.column, Doubles(ruler.lowest));
      const Doubles limit = interval == 0
                                ? load<Doubles>(limits + k)
                                : load<Doubles>(positions + k) * Doubles(interval) + Doubles(ruler.limits[0]);
      store(load<Floats>(positions + k) + to_single(if_less(value, limit, Doubles(0), Doubles(1))),
            positions + k);
    }
  }

  /// Returns a bit for each pair that is in doubt. An addition through a whole address takes fewer steps than
  /// one through an index.
  METRIKOS_FN std::uint64_t address([[maybe_unused]] int first, const float (&positions)[2][block],
                                    const std::uint64_t* bases, std::uint64_t* addresses) const {
    std::uint64_t doubts = 0;
    for (int k = 0; k < block; k += step) {
      Floats doubt(0), other(0);
      Floats offset = slots_at(load<Floats>(positions[0] + k), doubt) * row_bytes_;
      if constexpr (Shape::has_columns) {
        offset = mul_add(slots_at(load<Floats>(positions[1] + k), other), Floats(sizeof(Target)), offset);
        doubt = greater(doubt, other);
      }
      store(load<Addresses>(bases + k) + to_wide_integers(offset), addresses + k);
      if constexpr (is_rough) {
        const Floats margin = (sure_ - doubt) * load<Floats>(pairs_.part[0] + first + k);
        doubts |= std::uint64_t{chosen_bits(is_less(margin, spread_))} << k;
      } else {
        doubts |= std::uint64_t{chosen_bits(is_less(sure_, doubt))} << k;
      }
    }
    return doubts;
  }

  METRIKOS_FN void set_aside(int first, std::uint64_t which, std::uint64_t* addresses) const {
    for (; which != 0; which &= which - 1) {
      const int k = __builtin_ctzll(which);
      pairs_.doubted[pairs_.doubts++] = static_cast<std::uint16_t>(first + k);
      addresses[k] = reinterpret_cast<std::uintptr_t>(base(k));
    }
  }

  /// From an eighth of a block, settle() is faster than look_up().
  METRIKOS_FN void note_edges(std::uint64_t doubts, const float (&positions)[2][block]) const {
    if (__builtin_popcountll(doubts) < block / 8) return;
    for (int axis = 0; axis < axes; ++axis) {
      std::uint64_t own = 0;
      for (int k = 0; k < block; k += step) {
        Floats doubt(0);
        slots_at(load<Floats>(positions[axis] + k), doubt);
        own |= std::uint64_t{chosen_bits(is_less(sure_, doubt))} << k;
      }
      if (__builtin_popcountll(own & doubts) >= block / 8) pairs_.on_edges[axis] = true;
    }
  }

  METRIKOS_FN void look_up(int first, std::uint64_t which, std::uint64_t* addresses) const {
    const points::Grid grid = *pairs_.grid;
    alignas(64) double rows[block], columns[block];
    for (int k = 0; k < block; k += lane_count<Values>) {
      const Place<Values> place = place_of(first + k);
      store(place.row, rows + k);
      store(place.column, columns + k);
    }
    for (; which != 0; which &= which - 1) {
      const int k = __builtin_ctzll(which);
      const std::uint64_t row = grid.rows.slot_of(rows[k]);
      const std::uint64_t slot =
          Shape::has_columns ? row * grid.stride + grid.columns.slot_of(columns[k]) : row;
      addresses[k] = reinterpret_cast<std::uintptr_t>(base(k) + slot);
    }
  }

  /// Several addresses are loaded before any is used. An Intel core may have a load wait for the addresses of
  /// all earlier stores, and the additions would then go one at a time.
  METRIKOS_FN void add(int first, int count, const std::uint64_t* addresses) const {
    constexpr int group = 8;
    const auto target = [&](int k) __attribute__((always_inline)) {
      return reinterpret_cast<Target*>(addresses[k]);  // NOLINT(performance-no-int-to-ptr)
    };
    int k = 0;
#pragma GCC unroll 1
    for (; k + group <= count; k += group) {
      Target* targets[group];
      Target terms[group];
      METRIKOS_UNROLL
      for (int j = 0; j < group; ++j) targets[j] = target(k + j), terms[j] = term(first + k + j);
      METRIKOS_UNROLL
      for (int j = 0; j < group; ++j) *targets[j] += terms[j];
    }
    for (; k < count; ++k) *target(k) += term(first + k);
    if constexpr (weighted) {  // it is enough that a few pairs of each block check the length of their sum
      for (k = 0; k < lesser(count, int{Histogram::copies}); ++k) {
        if ((*target(k))[0] >= Histogram::most_terms) histogram_.spill(target(k) - base(k), *target(k));
      }
    }
  }

  METRIKOS_FN Target term([[maybe_unused]] int pair) const {
    if constexpr (weighted) {
      return Target{1, pairs_.weight[pair]};
    } else {
      return 1;
    }
  }

  const Slotting& slotting_;
  Pairs& pairs_;
  Histogram& histogram_;
  bool is_nudged_ = false;
  Positions<float, HalfWide<float>> rows_, columns_;
  Floats row_bytes_{static_cast<float>(slotting_.stride * sizeof(Target))}, sure_{0}, spread_{0};
};

/// Empties `pairs`.
template <class Shape, bool weighted, class Pairs>
HWY_NOINLINE void count_packed(const Slotting& slotting, Pairs& pairs, points::Histogram& histogram) {
  PackedCounter<Shape, weighted, Pairs>(slotting, pairs, histogram).count();
}
