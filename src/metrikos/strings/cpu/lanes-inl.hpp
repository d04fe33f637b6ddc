// What every scorer's strips share. Included in the namespace of each Highway target.

#define METRIKOS_EACH(k, count) METRIKOS_UNROLL for (int k = 0; k < (count); ++k)

/// A thread's buffers for its current strip.
struct StripBuffers {
  explicit StripBuffers(Index alphabet) : maker(alphabet) {}

  const Lanes& places_of(Letter letter) const { return places[maker.slots()[letter]]; }

  void use(const Strip& strip, Text text) {
    table = &maker.use(strip, text);
    places = table->places.data();
  }

  TableMaker maker;
  const StripTable* table = nullptr;
  const Lanes* places = nullptr;
  Lanes windows[widest_lane], took[widest_lane];     ///< Jaro's, for each step
  alignas(64) std::uint32_t codes[most_lanes] = {};  ///< each lane's result, in whole numbers
  alignas(64) float scores[most_lanes];
  alignas(64) double exact_scores[most_lanes];
};

template <class D>
HWY_INLINE void store_codes(D /*d*/, hn::Vec<D> code, std::uint32_t* to) {
  constexpr int bits = 8 * sizeof(hn::TFromD<D>), step = hn::MaxLanes(D());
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

/// Floats or 32-bit integers in memory, as lanes of D.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_as(D d, const T* from) {
  const auto loaded = hn::Load(hn::Rebind<T, D>(), from);
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return hn::PromoteTo(d, loaded);
  } else if constexpr (std::is_integral_v<T>) {
    return hn::ConvertTo(d, loaded);
  } else {
    return loaded;
  }
}

// `Scores` turns the buffers' codes into scores: write(count, out) in vectors, and exact(lane).

/// Prefetches the row's output before its scores are computed.
template <class Real>
HWY_INLINE void prefetch_row(const Strip& strip, Index i, MatrixSink<Real>& sink) {
  constexpr int line = 64 / sizeof(Real);
  const auto count = static_cast<int>(strip.columns.size());
  for (int k = 0; strip.dense && k <= count; k += line) __builtin_prefetch(sink.row(i) + strip.first + k, 1);
}

template <class Scores, class Real>
HWY_INLINE void put_row(StripBuffers& buffers, const Strip& strip, const Scores& scores, Index i,
                        MatrixSink<Real>& sink) {
  Real* const out = sink.row(i);
  const auto count = static_cast<int>(strip.columns.size());
  Real* const staged = std::get<Real*>(std::make_tuple(buffers.scores, buffers.exact_scores));
  scores.write(count, strip.dense ? out + strip.first : staged);
  for (int lane = 0; lane < count && !strip.dense; ++lane) out[strip.columns[lane]] = staged[lane];
}

/// Filters the scores in f32, and recomputes in f64 those that pass.
template <class Scores>
HWY_INLINE void put_row(StripBuffers& buffers, const Strip& strip, const Scores& scores, Index i,
                        MatchSink& sink) {
  const MatchSink::Row& row = sink.row(i);
  const auto count = static_cast<int>(strip.columns.size());
  scores.write(count, buffers.scores);
  const hn::ScalableTag<float> d;
  constexpr int step = hn::MaxLanes(d);
  for (int first = 0; first < count; first += step) {
    const float floor = static_cast<float>(row.floor) - f32_margin;
    std::uint8_t mask[8] = {};
    auto passes = hn::Ge(hn::Load(d, buffers.scores + first), hn::Set(d, floor));
    if constexpr (Scores::counts_edits)
      passes = hn::And(passes, scores.within(sink.most_edits(i, strip), first));
    hn::StoreMaskBits(d, passes, mask);
    for (unsigned bits = mask[0] | mask[1] << 8; bits != 0; bits &= bits - 1) {
      const int lane = first + __builtin_ctz(bits);
      if (lane < count && row.meets(strip.columns[lane])) sink.put(i, strip.columns[lane], scores.exact(lane));
    }
  }
}

/// A few rows spend most of their time waiting for kept tables, so the parts that they will read are
/// prefetched.
class TableFetcher {
 public:
  explicit TableFetcher(const Tile& tile) {
    if (tile.rows.size() > 8 || tile.first_panel->strips.empty() || !tile.first_panel->strips.back().table)
      return;
    is_wanted_.resize(tile.alphabet);
    for (Index k = tile.a.starts[tile.rows.begin]; k < tile.a.starts[tile.rows.end]; ++k)
      is_wanted_[tile.a.letters[k]] = 1;
  }

  /// Each of the next strips needs what was fetched for it a strip before.
  HWY_INLINE void look_past(const Strip* strip, const Strip* end) const {
    if (is_wanted_.empty() || end - strip < 4 || !strip[1].table || !strip[2].table) return;
    __builtin_prefetch(strip[3].table.get());
    fetch(strip[2].table->letters.data(), 256);
    const StripTable& next = *strip[1].table;
    for (const float* lanes : {next.lengths, next.inverse_lengths}) fetch(lanes, 256);
    for (const Lanes* lanes : {&next.first_window, &next.reach, &next.filled}) fetch(lanes, sizeof(Lanes));
    std::uint8_t slots[most_kept_letters + 1];
    int count = 0;
    for (std::size_t k = 0; k < next.letters.size(); ++k) {
      slots[count] = static_cast<std::uint8_t>(k + 1);
      count += is_wanted_[next.letters[k]];
    }
    for (int k = 0; k < count; ++k) fetch(&next.places[slots[k]], sizeof(Lanes));
  }

 private:
  HWY_INLINE static void fetch(const void* first, int bytes) {
    for (int k = 0; k < bytes; k += 64) __builtin_prefetch(static_cast<const char*>(first) + k, 0, 2);
  }

  std::vector<std::uint8_t> is_wanted_;
};

/// Calls `body(strip)` for each of the tile's strips that the sink may want.
template <class Sink, class Body>
HWY_INLINE void for_each_strip(const Tile& tile, const Sink& sink, const Body& body) {
  const TableFetcher fetcher(tile);
  for (const Panel* panel = tile.first_panel; panel != tile.end_panel && !call_limits().must_stop(); ++panel) {
    for (const Strip& strip : panel->strips) {
      if constexpr (std::is_same_v<Sink, MatchSink>) {
        if (sink.is_full() || (tile.wanted == nullptr && sink.skips(tile.rows.begin, strip))) continue;
      }
      fetcher.look_past(&strip, panel->strips.data() + panel->strips.size());
      body(strip);
    }
  }
}
