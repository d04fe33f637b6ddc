// The edit distances of a tile. Included in the namespace of each Highway target.
//
// A lane holds a column, and a step takes one letter of the row, which may have any length. Columns past
// 64 letters go through the lanes a word at a time.

#include "metrikos/strings/edit/column-inl.hpp"

/// A word changes a distance by less than this, which is added to keep its code positive.
constexpr int change_bias = 128;

struct EditScores {
  const std::uint32_t* codes;
  const float* lengths;
  Edit kind;
  int row_length, offset;  ///< a code plus the offset is the distance

  double exact(int lane) const {
    return edit_score<double>(kind, static_cast<int>(codes[lane]) + offset, row_length,
                              static_cast<int>(lengths[lane]));
  }

  /// The operations of edit_score(), so the same bits.
  template <class Real>
  HWY_INLINE void write(int count, Real* out) const {
    const hn::ScalableTag<Real> d;
    const auto one = hn::Set(d, 1), shift = hn::Set(d, static_cast<Real>(offset));
    const auto added = hn::Set(d, static_cast<Real>(kind == Edit::indel ? row_length : 0));
    const auto least = hn::Set(d, static_cast<Real>(greater(row_length, 1)));
    for (int lane = 0; lane < count; lane += hn::MaxLanes(d)) {
      const auto distance = hn::Add(load_as(d, reinterpret_cast<const std::int32_t*>(codes) + lane), shift);
      const auto longest = hn::Max(hn::Add(load_as(d, lengths + lane), added), least);
      hn::StoreU(hn::Sub(one, hn::Div(distance, longest)), d, out + lane);
    }
  }
};

/// Fills the buffers' codes with what the table's word adds to each distance. With `carries`, there are
/// three for each 64 letters of the row: a bit a step comes from the word before, and is replaced for the next.
template <Edit kind, class T, bool chained>
HWY_NOINLINE void pass_row(StripBuffers& buffers, int count, String row, Lanes* carries) {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Column = EditColumn<kind, V>;
  constexpr int step = hn::MaxLanes(D()), planes = kind == Edit::indel ? 1 : kind == Edit::osa ? 3 : 2;
  // Vectors that take each step together, to hide the latency of its chain of operations.
  constexpr int chains = chained || (HWY_TARGET == HWY_AVX2 && kind == Edit::osa) ? 2 : 4;
  const D d;
  const V zero = hn::Zero(d), ones = hn::Set(d, static_cast<T>(~T{0})), one = hn::Set(d, 1);
  [[maybe_unused]] const V top = ones ^ hn::ShiftRight<1>(ones);
  for (int lane = 0; lane < count; lane += chains * step) {
    Column columns[chains];
    METRIKOS_EACH(k, chains) columns[k] = Column(zero, ones);
    for (int first = 0; first < row.length; first += chained ? 64 : row.length) {
      const int steps = chained ? lesser(row.length - first, 64) : row.length;
      const auto carried = [&](int k, int plane) {
        return carries[first / 64 * 3 + plane].as<T>() + lane + k * step;
      };
      V bits[chains][3];
      METRIKOS_EACH(k, chains)
      METRIKOS_EACH(p, 3) bits[k][p] = chained && p < planes ? hn::Load(d, carried(k, p)) : zero;
      for (int j = first; j < first + steps; ++j) {
        const T* const equal = buffers.places_of(row.letters[j]).as<T>() + lane;
        METRIKOS_EACH(k, chains) {
          if constexpr (chained) {
            V(&carry)[3] = bits[k];
            const Carries<V> out = columns[k].step(hn::Load(d, equal + k * step),
                                                   {carry[0] & one, carry[1] & one, carry[2] & one}, ones);
            carry[0] = hn::OrAnd(hn::ShiftRight<1>(carry[0]), out.rise, top);
            if (planes > 1) carry[1] = hn::OrAnd(hn::ShiftRight<1>(carry[1]), out.fall, top);
            if (planes > 2) carry[2] = hn::OrAnd(hn::ShiftRight<1>(carry[2]), out.swap, top);
          } else {
            columns[k].step(hn::Load(d, equal + k * step), Column::first(zero, one), ones);
          }
        }
      }
      if constexpr (chained) METRIKOS_EACH(k, chains)
      METRIKOS_EACH(p, planes) hn::Store(hn::ShiftRightSame(bits[k][p], 64 - steps), d, carried(k, p));
    }
    METRIKOS_EACH(k, chains) {
      const V filled = hn::Load(d, buffers.table->filled.as<T>() + lane + k * step);
      const V change = hn::PopulationCount(columns[k].rises() & filled) -
                       hn::PopulationCount(columns[k].falls(ones) & filled);
      store_codes(d, change + hn::Set(d, change_bias), buffers.codes + lane + k * step);
    }
  }
}

template <class Sink>
class EditTile {
  using Pass = void (*)(StripBuffers&, int, String, Lanes*);

 public:
  EditTile(const EditScorer& scorer, const Tile& tile, Sink& sink)
      : buffers_(tile.alphabet), scorer_(scorer), tile_(tile), sink_(sink) {}

  void score() {
    std::vector<Index> long_columns;
    for_each_strip(tile_, sink_, [&](const Strip& strip) {
      if (strip.lane_bits <= 64) return score_strip(strip);
      long_columns.insert(long_columns.end(), strip.columns.begin(), strip.columns.end());
    });
    for (const Panel* panel = tile_.first_panel; panel != tile_.end_panel; ++panel)
      long_columns.insert(long_columns.end(), panel->long_columns.begin(), panel->long_columns.end());
    std::sort(long_columns.begin(), long_columns.end(),
              [&](Index i, Index j) { return tile_.b[i].length < tile_.b[j].length; });
    for (auto next = long_columns.begin(); next != long_columns.end();) {
      const auto end = next + lesser<Index>(long_lanes, long_columns.end() - next);
      score_long_strip(make_strip(tile_.b, 64, {std::exchange(next, end), end}));
    }
  }

 private:
  static constexpr int long_lanes = strip_bits / 64;

  template <class T, bool chained = false>
  Pass pass_for() const {
    return scorer_.kind == Edit::levenshtein ? pass_row<Edit::levenshtein, T, chained>
           : scorer_.kind == Edit::indel     ? pass_row<Edit::indel, T, chained>
                                             : pass_row<Edit::osa, T, chained>;
  }

  bool wants(const Strip& strip, Index i) const {
    if constexpr (std::is_same_v<Sink, MatchSink>) {
      const int length = tile_.a[i].length, nearest = std::clamp(length, strip.shortest, strip.longest);
      return !sink_.skips(i, strip) && !sink_.is_full() &&
             scorer_.length_bound(lesser(length, nearest), greater(length, nearest)) >= sink_.row(i).floor;
    } else {
      prefetch_row(strip, i, sink_);
      return true;
    }
  }

  void put(const Strip& strip, Index i, int words) {
    const int length = tile_.a[i].length;
    put_row(
        buffers_, strip,
        EditScores{buffers_.codes, buffers_.table->lengths, scorer_.kind, length, length - words * change_bias},
        i, sink_);
  }

  void score_strip(const Strip& strip) {
    const Pass pass = strip.lane_bits == 16   ? pass_for<std::uint16_t>()
                      : strip.lane_bits == 32 ? pass_for<std::uint32_t>()
                                              : pass_for<std::uint64_t>();
    buffers_.use(strip, tile_.b);
    for (Index i = tile_.rows.begin; i < tile_.rows.end; ++i) {
      if (!wants(strip, i)) continue;
      pass(buffers_, static_cast<int>(strip.columns.size()), tile_.a[i], nullptr);
      put(strip, i, 1);
    }
  }

  /// Many rows share each word's table: as many as keep their carries in the cache.
  void score_long_strip(const Strip& strip) {
    for (Index next = tile_.rows.begin; next < tile_.rows.end;) {
      std::vector<Index> rows, starts = {0};
      for (; next < tile_.rows.end && starts.back() < 1024; ++next) {
        if (!wants(strip, next)) continue;
        rows.push_back(next);
        starts.push_back(starts.back() + 3 * ceil_div(tile_.a[next].length, 64));
      }
      if (!rows.empty()) score_long_rows(strip, rows, starts);
    }
  }

  void score_long_rows(const Strip& strip, const std::vector<Index>& rows, const std::vector<Index>& starts) {
    carries_.assign(starts.back(), Lanes{});
    for (Index k = 0; k < starts.back() && scorer_.kind != Edit::indel; k += 3)
      std::fill_n(carries_[k].as<std::uint64_t>(), long_lanes, ~std::uint64_t{0});
    std::vector<std::array<std::uint32_t, long_lanes>> sums(rows.size());
    const int words = greater(static_cast<int>(ceil_div(strip.longest, 64)), 1);
    const Pass pass = pass_for<std::uint64_t, true>();
    for (int word = 0; word < words; ++word) {
      if (call_limits().must_stop()) return;
      buffers_.use(strip, tile_.b, 64 * word);
      for (std::size_t r = 0; r < rows.size(); ++r) {
        pass(buffers_, static_cast<int>(strip.columns.size()), tile_.a[rows[r]], carries_.data() + starts[r]);
        for (int lane = 0; lane < long_lanes; ++lane) sums[r][lane] += buffers_.codes[lane];
      }
    }
    for (std::size_t r = 0; r < rows.size(); ++r) {
      std::copy(sums[r].begin(), sums[r].end(), buffers_.codes);
      put(strip, rows[r], words);
    }
  }

  StripBuffers buffers_;
  EditScorer scorer_;
  const Tile& tile_;
  Sink& sink_;
  std::vector<Lanes> carries_;
};

template <class Sink>
void score_edit_strips(const EditScorer& scorer, const Tile& tile, Sink& sink) {
  std::make_unique<EditTile<Sink>>(scorer, tile, sink)->score();
}
