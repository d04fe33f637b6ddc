// Counts separations by looking each one up. Included in the namespace of each lane type.

template <class Real>
class Lookup {
  using V = Narrow<Real>;
  static constexpr int step = lane_count<V>;

 public:
  static constexpr int capacity = 32 * cell_size;

  Lookup(const points::BinTable<Real>& table, Index* slots)
      : bins_(table.bins()), spacing_(table.spacing), slots_(slots) {}

  /// There is room for a vector past the capacity.
  Real* separations() { return separations_; }

  /// Drops those of the first `count` separations that are past the last edge, and returns how many are left.
  METRIKOS_FN int keep_in_reach(int count) {
    const V reach(bins_.limits[bins_.edges - 1]);
    store(reach, separations_ + count);
    int kept = 0;
    V next = load<V>(separations_);
    for (int i = 0; i < count; i += step) {
      const V separation = next;
      next = load<V>(separations_ + i + step);
      const auto is_kept = is_less(separation, reach);
      store_chosen(separation, is_kept, separations_ + kept);
      kept += count_chosen(is_kept);
    }
    return kept;
  }

  /// Counts the first `count` separations.
  HWY_NOINLINE void add(int count) {
    if (spacing_.kind != points::Spacing::Kind::none) return add_by_spacing(count);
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

 private:
  /// With so many bins the counting waits for memory, so it has a loop of its own, in which the waits overlap.
  HWY_NOINLINE void add_by_spacing(int count) {
    using Doubles = Narrow<double>;
    const Positions<double, Doubles> positions(spacing_);
    const Doubles sure(spacing_.sure);
    std::uint64_t slots[capacity + step];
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

  points::Bins<Real> bins_;
  const points::Spacing& spacing_;
  Index* slots_;
  alignas(64) Real separations_[capacity + step];
  alignas(64) scalar::Bits<Real> keys_[capacity + step];
};
