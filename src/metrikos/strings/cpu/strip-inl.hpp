// One string against a strip of columns, bit-parallel. Included in the namespace of each Highway target.
//
// A lane holds a column, with a bit for each of its letters. A step takes one letter of the row and flags, in
// every lane, the first equal letter that is inside the window and still free. So the cost depends on the row's
// length alone, and columns of different lengths can share a vector.

#define METRIKOS_EACH(k, count) METRIKOS_UNROLL for (int k = 0; k < (count); ++k)

/// What a thread keeps for the strip in hand. Nothing but `slots` needs initialising.
struct Workspace {
  static constexpr int bytes = strip_bits / 8, most_lanes = strip_bits / 16;
  alignas(64) std::byte places[strip_bits + 1][bytes];  ///< of the letter in each slot; slot 0 has none
  alignas(64) std::byte windows[widest_lane][bytes], took[widest_lane][bytes];
  alignas(64) std::byte first_window[bytes], reach[bytes];
  alignas(64) float inverse_lengths[most_lanes], scores[most_lanes];
  alignas(64) double lengths[most_lanes], exact_scores[most_lanes];
  alignas(64) std::uint32_t codes[most_lanes];
  std::vector<std::uint16_t> slots;  ///< for each letter of the alphabet
  std::vector<Letter> used;
};

/// A lane's result is one number: the matches, the common prefix and the transpositions.
constexpr int prefix_shift = 8, transpositions_shift = 11;

/// Lanes of `words` words of type T. In memory, all the low words come before all the high ones.
template <class T, int words>
class StripScorer {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr int bits = 8 * sizeof(T), step = hn::MaxLanes(D());
  /// Vectors that take each step together, to hide the latency of its chain of operations.
  static constexpr int chains = (HWY_TARGET == HWY_AVX2 ? 2 : 4) / (HWY_TARGET == HWY_AVX2 ? 1 : words);

 public:
  static constexpr int lanes = strip_bits / bits / words;

  StripScorer(Workspace& space, const Strip& strip, Text text) : space_(space), strip_(strip) {
    for (const Letter letter : space.used) space.slots[letter] = 0;
    space.used.clear();
    std::fill_n(as_lanes(space.places[0]), lanes * words, T{0});
    for (int lane = 0; lane < lanes; ++lane) {
      const bool idle = lane >= count() || strip.columns[lane] < 0;
      const String column = idle ? String{nullptr, 0} : text[strip.columns[lane]];
      for (int i = 0; i < column.length && column.letters[i] != 0; ++i) {
        std::uint16_t& slot = space.slots[column.letters[i]];
        if (slot == 0) {
          space.used.push_back(column.letters[i]);
          slot = static_cast<std::uint16_t>(space.used.size());
          std::fill_n(as_lanes(space.places[slot]), lanes * words, T{0});
        }
        as_lanes(space.places[slot])[i / bits * lanes + lane] |= T{1} << i % bits;
      }
      const int window = window_of(column.length, 0);
      as_lanes(space.reach)[lane] = static_cast<T>(window);
      as_lanes(space.first_window)[lane] = ones(window + 1);
      space.lengths[lane] = column.length;
      space.inverse_lengths[lane] = 1.0F / static_cast<float>(greater(column.length, 1));
    }
  }

  int count() const { return static_cast<int>(strip_.columns.size()); }

  /// Fills the workspace's codes. Returns false, perhaps early, if no lane has `fewest` matches.
  template <bool winkler, bool prunes>
  HWY_INLINE bool compare(String row, int fewest) {
    if (row.length != prepared_length_) prepare_windows(row.length);
    bool any = false;
    for (int lane = 0; lane < count(); lane += chains * step)
      any |= compare_lanes<winkler, prunes>(row, lane, fewest);
    return any;
  }

 private:
  static T* as_lanes(std::byte* bytes) { return reinterpret_cast<T*>(bytes); }
  static T ones(int count) {
    return count >= bits ? static_cast<T>(~T{0}) : static_cast<T>((T{1} << count) - 1);
  }
  static constexpr int at(int word, int chain) { return word * lanes + chain * step; }

  HWY_INLINE const T* places_of(Letter letter) const { return as_lanes(space_.places[space_.slots[letter]]); }

  HWY_INLINE static V one_unless_zero(V x) {
    if constexpr (bits < 64) {
      return hn::Min(x, hn::Set(D(), 1));
    } else {
      return hn::IfThenZeroElse(hn::Eq(x, hn::Zero(D())), hn::Set(D(), 1));
    }
  }

  /// Each step's window in each lane. Rows come in order of length, so these serve many.
  void prepare_windows(int length) {
    const D d;
    const hn::RebindToSigned<D> signed_d;
    const int window = window_of(length, 0);
    prepared_length_ = length;
    steps_ = lesser(length, strip_.longest + window_of(length, strip_.longest));
    for (int lane = 0; lane < lanes; lane += step) {
      const auto reach = hn::Max(hn::BitCast(signed_d, hn::Load(d, as_lanes(space_.reach) + lane)),
                                 hn::Set(signed_d, static_cast<hwy::MakeSigned<T>>(window)));
      V low = hn::Or(hn::Load(d, as_lanes(space_.first_window) + lane), hn::Set(d, ones(window + 1)));
      V high = hn::Zero(d);
      for (int j = 0; j < steps_; ++j) {
        hn::Store(low, d, as_lanes(space_.windows[j]) + lane);
        if constexpr (words == 2) hn::Store(high, d, as_lanes(space_.windows[j]) + lanes + lane);
        const auto grows = hn::Lt(hn::Set(signed_d, static_cast<hwy::MakeSigned<T>>(j)), reach);
        high = hn::Or(hn::Add(high, high), hn::ShiftRight<bits - 1>(low));
        low = hn::Sub(hn::Add(low, low), hn::BitCast(d, hn::VecFromMask(signed_d, grows)));
      }
    }
  }

  template <bool winkler, bool prunes>
  HWY_INLINE bool compare_lanes(String row, int lane, int fewest) {
    const D d;
    const V zero = hn::Zero(d);
    const int steps = steps_;
    V flags[chains][words], matches[chains], in_order[chains][words];
    METRIKOS_EACH(k, chains) METRIKOS_EACH(w, words) flags[k][w] = in_order[k][w] = zero;
    const T* places[widest_lane];

    for (int j = 0; j < steps; ++j) {
      const T* const equal = places[j] = places_of(row.letters[j]) + lane;
      const T* const window = as_lanes(space_.windows[j]) + lane;
      METRIKOS_EACH(k, chains) {
        V earlier = zero;
        METRIKOS_EACH(w, words) {
          V free =
              hn::AndNot(flags[k][w], hn::And(hn::Load(d, equal + at(w, k)), hn::Load(d, window + at(w, k))));
          if (w > 0) free = hn::IfThenElseZero(hn::Eq(earlier, zero), free);
          flags[k][w] = hn::OrAnd(flags[k][w], free, hn::Sub(zero, free));
          earlier = hn::Or(earlier, free);
        }
        hn::Store(one_unless_zero(earlier), d, as_lanes(space_.took[j]) + at(0, k));
      }
    }
    V most = zero;
    METRIKOS_EACH(k, chains) {
      matches[k] = zero;
      METRIKOS_EACH(w, words) matches[k] = hn::Add(matches[k], hn::PopulationCount(flags[k][w]));
      if constexpr (prunes) most = hn::Or(most, hn::Add(matches[k], hn::Set(d, static_cast<T>(256 - fewest))));
    }
    if (prunes && hn::AllFalse(d, hn::TestBit(most, hn::Set(d, 256)))) {
      std::fill_n(space_.codes + lane, chains * step, 0);
      return false;
    }

    // Each letter of the row that matched takes the lowest flag that is left. Subtracting 1 finds that flag.
    for (int j = 0; j < steps; ++j) {
      METRIKOS_EACH(k, chains) {
        V took = hn::Load(d, as_lanes(space_.took[j]) + at(0, k));
        METRIKOS_EACH(w, words) {
          const V less = hn::Sub(flags[k][w], took);
          in_order[k][w] =
              hn::OrAnd(in_order[k][w], hn::AndNot(less, flags[k][w]), hn::Load(d, places[j] + at(w, k)));
          if (w + 1 < words) took = hn::IfThenElseZero(hn::Eq(flags[k][w], zero), took);
          flags[k][w] = hn::And(flags[k][w], less);
        }
      }
    }
    METRIKOS_EACH(k, chains) {
      V out_of_order = matches[k];
      METRIKOS_EACH(w, words) out_of_order = hn::Sub(out_of_order, hn::PopulationCount(in_order[k][w]));
      V code = hn::Or(matches[k], hn::ShiftLeft<transpositions_shift>(hn::ShiftRight<1>(out_of_order)));
      if constexpr (winkler) code = hn::Or(code, hn::ShiftLeft<prefix_shift>(prefixes(places, k)));
      store_codes(code, space_.codes + lane + k * step);
    }
    return true;
  }

  HWY_INLINE V prefixes(const T* const* places, int chain) const {
    V same = hn::Set(D(), 1), length = hn::Zero(D());
    const auto add = [&](auto j) HWY_ATTR {
      if (j >= steps_) return;
      same = hn::And(same, hn::ShiftRight<decltype(j)::value>(hn::Load(D(), places[j] + at(0, chain))));
      length = hn::Add(length, same);
    };
    add(std::integral_constant<int, 0>());
    add(std::integral_constant<int, 1>());
    add(std::integral_constant<int, 2>());
    add(std::integral_constant<int, 3>());
    return length;
  }

  HWY_INLINE static void store_codes(V code, std::uint32_t* to) {
    if constexpr (step == 1) {
      *to = static_cast<std::uint32_t>(hn::GetLane(code));
    } else if constexpr (bits == 16) {
#if HWY_TARGET != HWY_SCALAR
      const hn::Repartition<std::uint32_t, D> wide;
      hn::Store(hn::PromoteTo(wide, hn::LowerHalf(hn::Half<D>(), code)), wide, to);
      hn::Store(hn::PromoteTo(wide, hn::UpperHalf(hn::Half<D>(), code)), wide, to + step / 2);
#endif
    } else if constexpr (bits == 32) {
      hn::Store(code, D(), to);
    } else {
      const hn::Rebind<std::uint32_t, D> narrow;
      hn::Store(hn::TruncateTo(narrow, code), narrow, to);
    }
  }

  Workspace& space_;
  const Strip& strip_;
  int prepared_length_ = -1, steps_ = 0;
};

#undef METRIKOS_EACH
