// The edit distances of a tile. Included in the namespace of each Highway target.
//
// A lane holds a column, and a step takes one letter of the row, which may have any length. Columns past
// 64 letters are left to LongEdits.

#include "metrikos/strings/edit/column-inl.hpp"

/// A word changes a distance by less than this, which is added to keep its code positive.
constexpr int change_bias = 128;

struct EditScores {
  static constexpr bool counts_edits = true;
  const std::uint32_t* codes;
  const float* lengths;
  Edit kind;
  int row_length, offset;  ///< a code plus the offset is the distance

  double exact(int lane) const {
    return edit_score<double>(kind, static_cast<int>(codes[lane]) + offset, row_length,
                              static_cast<int>(lengths[lane]));
  }

  /// Which lanes of one vector of floats, from `lane`, are at most so many edits away.
  HWY_INLINE auto within(int edits, int lane) const {
    const hn::ScalableTag<float> d;
    return hn::Le(load_as(d, reinterpret_cast<const std::int32_t*>(codes) + lane),
                  hn::Set(d, static_cast<float>(edits - offset)));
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

/// Fills the buffers' codes with what each column adds to the row's length.
template <Edit kind, class T>
HWY_NOINLINE void pass_row(StripBuffers& buffers, int count, String row) {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Column = EditColumn<kind, V>;
  constexpr int step = hn::MaxLanes(D());
  // Vectors that take each step together, to hide the latency of its chain of operations.
  constexpr int chains = HWY_TARGET == HWY_AVX2 && kind == Edit::osa ? 2 : 4;
  const D d;
  const V zero = hn::Zero(d), ones = hn::Set(d, static_cast<T>(~T{0})), one = hn::Set(d, 1);
  for (int lane = 0; lane < count; lane += chains * step) {
    Column columns[chains];
    METRIKOS_EACH(k, chains) columns[k] = Column(zero, ones);
    for (int j = 0; j < row.length; ++j) {
      const T* const equal = buffers.places_of(row.letters[j]).as<T>() + lane;
      METRIKOS_EACH(k, chains) columns[k].step(hn::Load(d, equal + k * step), Column::first(zero, one), ones);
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
  using Pass = void (*)(StripBuffers&, int, String);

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
    if (long_columns.empty()) return;
    std::sort(long_columns.begin(), long_columns.end(),
              [&](Index i, Index j) { return tile_.b[i].length > tile_.b[j].length; });
    LongEdits edits(scorer_.kind, tile_.alphabet);
    for (const Range part : LongEdits::cut(tile_.b, long_columns))
      score_long(edits, {long_columns.begin() + part.begin, long_columns.begin() + part.end});
  }

 private:
  template <class T>
  Pass pass_for() const {
    return scorer_.kind == Edit::levenshtein ? pass_row<Edit::levenshtein, T>
           : scorer_.kind == Edit::indel     ? pass_row<Edit::indel, T>
                                             : pass_row<Edit::osa, T>;
  }

  bool wants(const Strip& strip, Index i) const {
    if constexpr (std::is_same_v<Sink, MatchSink>) {
      const int length = tile_.a[i].length, nearest = std::clamp(length, strip.shortest, strip.longest);
      return !sink_.skips(i, strip) && !sink_.is_full() &&
             std::abs(length - nearest) <= sink_.most_edits(i, strip) &&
             scorer_.length_bound(lesser(length, nearest), greater(length, nearest)) >= sink_.row(i).floor;
    } else {
      prefetch_row(strip, i, sink_);
      return true;
    }
  }

  /// No pair of the row with more edits is wanted.
  int most_edits(const Strip& strip, Index i) const {
    const int most = longest_distance(scorer_.kind, tile_.a[i].length, strip.longest);
    if constexpr (std::is_same_v<Sink, MatchSink>)
      return lesser(static_cast<int>((1 - sink_.row(i).floor) * most) + 1, sink_.most_edits(i, strip));
    return most;
  }

  void score_strip(const Strip& strip) {
    const Pass pass = strip.lane_bits == 16   ? pass_for<std::uint16_t>()
                      : strip.lane_bits == 32 ? pass_for<std::uint32_t>()
                                              : pass_for<std::uint64_t>();
    buffers_.use(strip, tile_.b);
    for (Index i = tile_.rows.begin; i < tile_.rows.end; ++i) {
      if (!wants(strip, i)) continue;
      const String row = tile_.a[i];
      pass(buffers_, static_cast<int>(strip.columns.size()), row);
      put_row(buffers_, strip,
              EditScores{buffers_.codes, buffers_.table->lengths, scorer_.kind, row.length,
                         row.length - change_bias},
              i, sink_);
    }
  }

  /// The columns are one vector's.
  void score_long(LongEdits& edits, const std::vector<Index>& columns) {
    const Strip whole = make_strip(tile_.b, 0, columns);
    std::vector<String> texts(columns.size());
    std::transform(columns.begin(), columns.end(), texts.begin(), [&](Index j) { return tile_.b[j]; });
    for (std::size_t k = 0; k < texts.size(); ++k) long_lengths_[k] = static_cast<float>(texts[k].length);
    std::vector<Strip> parts;  // a sink takes no more lanes at once
    for (auto next = columns.begin(); next != columns.end();) {
      const auto end = next + lesser<Index>(most_lanes, columns.end() - next);
      parts.push_back(make_strip(tile_.b, 0, {std::exchange(next, end), end}));
    }
    for (Index next = tile_.rows.begin; next < tile_.rows.end;) {
      std::vector<Index> indices;
      std::vector<LongEdits::Row> rows;
      for (Index letters = 0; next < tile_.rows.end && letters < LongEdits::best_letters; ++next) {
        if (!wants(whole, next)) continue;
        const String row = tile_.a[next];
        indices.push_back(next);
        rows.push_back(
            {row, {scorer_.kind, row.length, whole.shortest, whole.longest, most_edits(whole, next)}});
        letters += row.length;
      }
      if (rows.empty()) return;
      edits.compare(rows, texts);
      if (call_limits().must_stop()) return;
      for (std::size_t r = 0; r < rows.size(); ++r) {
        edits.write_sums(static_cast<Index>(r), long_codes_);
        for (std::size_t k = 0; k < texts.size(); ++k) long_codes_[k] += rows[r].text.length - texts[k].length;
        for (std::size_t k = 0; k < parts.size(); ++k) {
          put_row(buffers_, parts[k],
                  EditScores{long_codes_ + k * most_lanes, long_lengths_ + k * most_lanes, scorer_.kind,
                             rows[r].text.length, 0},
                  indices[r], sink_);
        }
      }
    }
  }

  StripBuffers buffers_;
  EditScorer scorer_;
  const Tile& tile_;
  Sink& sink_;
  alignas(64) std::uint32_t long_codes_[slice_bits] = {};
  alignas(64) float long_lengths_[slice_bits] = {};
};

template <class Sink>
void score_edit_strips(const EditScorer& scorer, const Tile& tile, Sink& sink) {
  std::make_unique<EditTile<Sink>>(scorer, tile, sink)->score();
}
