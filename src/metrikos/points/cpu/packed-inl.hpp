// Counts pairs that have been packed side by side. Included in the namespace of each lane type.

struct Packed {
  static constexpr int capacity = 992, room = capacity + 3 * cell_size;
  alignas(64) double part[3][room], weight[room];
  int count = 0;
};

/// A block of pairs goes through three stages: it is located, then addressed, then added to the histogram.
template <class Shape, bool weighted>
class PackedCounter {
  using Histogram = points::Histogram;
  using Target = std::conditional_t<weighted, Histogram::Sum, Index>;
  using Floats = Narrow<float>;
  using Addresses = Bits<HalfWide<double>>;  // as many lanes as Floats
  using Doubles = Wide<double>;
  static constexpr int step = lane_count<Floats>, block = 64;

 public:
  METRIKOS_FN PackedCounter(const points::GridTable& table, Packed& pairs, Histogram& histogram)
      : table_(table),
        pairs_(pairs),
        histogram_(histogram),
        rows_(table.row_spacing),
        columns_(table.column_spacing) {}

  /// Each stage is a block behind the one before. None then waits for another, and the additions, which are
  /// bound by their stores, overlap with the arithmetic.
  METRIKOS_FN void count() {
    constexpr auto none = points::Spacing::Kind::none;
    const bool is_spaced = table_.row_spacing.kind != none && table_.column_spacing.kind != none;
    const int size = std::exchange(pairs_.count, 0);
    alignas(64) std::uint64_t bases[block], addresses[2][block];
    alignas(64) float positions[2][2][block];
    for (int k = 0; k < block; ++k) bases[k] = reinterpret_cast<std::uintptr_t>(base(k));
    int turn = 0;
    for (int front = 0; front < size + 2 * block; front += block, turn ^= 1) {
      const int middle = front - block, back = middle - block;
      if (is_spaced && front < size) locate(front, positions[turn]);
      if (middle >= 0 && middle < size) {
        std::uint64_t doubts = is_spaced ? address(positions[turn ^ 1], bases, addresses[turn]) : ~0ULL;
        if (size - middle < block) doubts &= (1ULL << (size - middle)) - 1;
        if (__builtin_expect(doubts != 0, 0)) look_up(middle, doubts, addresses[turn]);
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

  METRIKOS_FN Place<Doubles> place_of(int i) const {
    Doubles part[Shape::parts];
    METRIKOS_UNROLL
    for (int p = 0; p < Shape::parts; ++p) part[p] = load<Doubles>(pairs_.part[p] + i);
    return Shape::place(part);
  }

  METRIKOS_FN void locate(int first, float (&positions)[2][block]) const {
    for (int k = 0; k < block; k += lane_count<Doubles>) {
      const Place<Doubles> place = place_of(first + k);
      store(rows_.of(to_single(place.row)), positions[0] + k);
      if (Shape::has_columns) store(columns_.of(to_single(place.column)), positions[1] + k);
    }
  }

  /// Returns a bit for each pair that is in doubt. An addition through a whole address takes fewer steps than
  /// one through an index.
  METRIKOS_FN std::uint64_t address(const float (&positions)[2][block], const std::uint64_t* bases,
                                    std::uint64_t* addresses) const {
    std::uint64_t doubts = 0;
    for (int k = 0; k < block; k += step) {
      Floats doubt(0), other(0);
      Floats offset = slots_at(load<Floats>(positions[0] + k), doubt) * row_bytes_;
      if constexpr (Shape::has_columns) {
        offset = mul_add(slots_at(load<Floats>(positions[1] + k), other), Floats(sizeof(Target)), offset);
        doubt = greater(doubt, other);
      }
      store(load<Addresses>(bases + k) + to_wide_integers(offset), addresses + k);
      doubts |= std::uint64_t{chosen_bits(is_less(sure_, doubt))} << k;
    }
    return doubts;
  }

  METRIKOS_FN void look_up(int first, std::uint64_t which, std::uint64_t* addresses) const {
    const points::Grid grid = table_.grid;
    alignas(64) double rows[block], columns[block];
    for (int k = 0; k < block; k += lane_count<Doubles>) {
      const Place<Doubles> place = place_of(first + k);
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
    const double* const weights = pairs_.weight + first;
    int k = 0;
#pragma GCC unroll 1
    for (; k + group <= count; k += group) {
      Target* targets[group];
      Target terms[group];
      METRIKOS_UNROLL
      for (int j = 0; j < group; ++j) targets[j] = target(k + j), terms[j] = term(weights + k + j);
      METRIKOS_UNROLL
      for (int j = 0; j < group; ++j) *targets[j] += terms[j];
    }
    for (; k < count; ++k) *target(k) += term(weights + k);
    if constexpr (weighted) {  // it is enough that a few pairs of each block check the length of their sum
      for (k = 0; k < lesser(count, int{Histogram::copies}); ++k) {
        if ((*target(k))[0] >= Histogram::most_terms) histogram_.spill(target(k) - base(k), *target(k));
      }
    }
  }

  METRIKOS_FN static Target term([[maybe_unused]] const double* weight) {
    if constexpr (weighted) {
      return Target{1, *weight};
    } else {
      return 1;
    }
  }

  const points::GridTable& table_;
  Packed& pairs_;
  Histogram& histogram_;
  Positions<float, HalfWide<float>> rows_, columns_;
  Floats row_bytes_{static_cast<float>(table_.grid.stride * sizeof(Target))};
  Floats sure_{static_cast<float>(lesser(table_.row_spacing.sure, table_.column_spacing.sure))};
};

/// Empties `pairs`.
template <class Shape, bool weighted>
HWY_NOINLINE void count_packed(const points::GridTable& table, Packed& pairs, points::Histogram& histogram) {
  PackedCounter<Shape, weighted>(table, pairs, histogram).count();
}
