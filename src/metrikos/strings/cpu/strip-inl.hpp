// Jaro's matching of one string with a strip of columns, bit-parallel. Included in the namespace of each
// Highway target.
//
// A lane holds a column, with a bit for each of its letters. A step takes one letter of the row and flags, in
// every lane, the first equal letter that is inside the window and still free. So the cost depends on the row's
// length alone, and columns of different lengths can share a vector.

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

  StripScorer(StripBuffers& buffers, const Strip& strip, Text text) : buffers_(buffers), strip_(strip) {
    buffers.use(strip, text);
  }

  int count() const { return static_cast<int>(strip_.columns.size()); }

  /// Fills the buffers' codes. Returns false, perhaps early, if no lane has `fewest` matches.
  template <bool winkler, bool prunes>
  HWY_INLINE bool compare(String row, int fewest) {
    if (row.length != prepared_length_) prepare_windows(row.length);
    bool any = false;
    for (int lane = 0; lane < count(); lane += chains * step)
      any |= compare_lanes<winkler, prunes>(row, lane, fewest);
    return any;
  }

 private:
  static T ones(int count) {
    return count >= bits ? static_cast<T>(~T{0}) : static_cast<T>((T{1} << count) - 1);
  }
  static constexpr int at(int word, int chain) { return word * lanes + chain * step; }

  HWY_INLINE const T* places_of(Letter letter) const { return buffers_.places_of(letter).as<T>(); }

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
      const auto reach =
          hn::Max(hn::BitCast(signed_d, hn::Load(d, buffers_.table->reach.template as<T>() + lane)),
                  hn::Set(signed_d, static_cast<hwy::MakeSigned<T>>(window)));
      V low = hn::Or(hn::Load(d, buffers_.table->first_window.template as<T>() + lane),
                     hn::Set(d, ones(window + 1)));
      V high = hn::Zero(d);
      for (int j = 0; j < steps_; ++j) {
        hn::Store(low, d, buffers_.windows[j].template as<T>() + lane);
        if constexpr (words == 2) hn::Store(high, d, buffers_.windows[j].template as<T>() + lanes + lane);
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
      const T* const window = buffers_.windows[j].template as<T>() + lane;
      METRIKOS_EACH(k, chains) {
        V earlier = zero;
        METRIKOS_EACH(w, words) {
          V free =
              hn::AndNot(flags[k][w], hn::And(hn::Load(d, equal + at(w, k)), hn::Load(d, window + at(w, k))));
          if (w > 0) free = hn::IfThenElseZero(hn::Eq(earlier, zero), free);
          flags[k][w] = hn::OrAnd(flags[k][w], free, hn::Sub(zero, free));
          earlier = hn::Or(earlier, free);
        }
        hn::Store(one_unless_zero(earlier), d, buffers_.took[j].template as<T>() + at(0, k));
      }
    }
    V most = zero;
    METRIKOS_EACH(k, chains) {
      matches[k] = zero;
      METRIKOS_EACH(w, words) matches[k] = hn::Add(matches[k], hn::PopulationCount(flags[k][w]));
      if constexpr (prunes) most = hn::Or(most, hn::Add(matches[k], hn::Set(d, static_cast<T>(256 - fewest))));
    }
    if (prunes && hn::AllFalse(d, hn::TestBit(most, hn::Set(d, 256)))) {
      std::fill_n(buffers_.codes + lane, chains * step, 0);
      return false;
    }

    // Each letter of the row that matched takes the lowest flag that is left. Subtracting 1 finds that flag.
    for (int j = 0; j < steps; ++j) {
      METRIKOS_EACH(k, chains) {
        V took = hn::Load(d, buffers_.took[j].template as<T>() + at(0, k));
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
      store_codes(d, code, buffers_.codes + lane + k * step);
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

  StripBuffers& buffers_;
  const Strip& strip_;
  int prepared_length_ = -1, steps_ = 0;
};
