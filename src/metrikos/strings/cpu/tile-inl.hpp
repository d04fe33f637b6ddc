// From a strip's counts to scores, and the loops over a tile. Included in the namespace of each Highway target.

inline double exact_score(const Workspace& space, int lane, int row_length) {
  const int code = static_cast<int>(space.codes[lane]);
  return score_of(code & 255, code >> transpositions_shift, code >> prefix_shift & 7, row_length,
                  static_cast<int>(space.lengths[lane]));
}

template <class D>
struct Counts {
  hn::Vec<D> matches, prefix, transpositions;

  HWY_INLINE explicit Counts(const std::uint32_t* codes) {
    const hn::Rebind<std::int32_t, D> d;
    const auto code = hn::Load(d, reinterpret_cast<const std::int32_t*>(codes));
    matches = as_real(hn::And(code, hn::Set(d, 255)));
    prefix = as_real(hn::And(hn::ShiftRight<prefix_shift>(code), hn::Set(d, 7)));
    transpositions = as_real(hn::ShiftRight<transpositions_shift>(code));
  }

  template <class V>
  HWY_INLINE static hn::Vec<D> as_real(V count) {
    if constexpr (sizeof(hn::TFromD<D>) == 4) {
      return hn::ConvertTo(D(), count);
    } else {
      return hn::PromoteTo(D(), count);
    }
  }
};

/// With one division. Whether a score within rounding of 0.7 is boosted is left to score_of().
template <bool winkler>
HWY_INLINE void write_scores(const Workspace& space, int count, int row_length, float* out) {
  const hn::ScalableTag<float> d;
  const auto inverse = hn::Set(d, 1.0F / static_cast<float>(row_length)), one = hn::Set(d, 1);
  for (int lane = 0; lane < count; lane += hn::MaxLanes(d)) {
    const Counts<hn::ScalableTag<float>> c(space.codes + lane);
    const auto order = hn::Div(hn::Sub(c.matches, c.transpositions), hn::Max(c.matches, one));
    const auto sum = hn::MulAdd(c.matches, hn::Add(inverse, hn::Load(d, space.inverse_lengths + lane)), order);
    const auto jaro = hn::Min(hn::Mul(sum, hn::Set(d, 1.0F / 3)), one);
    // Identical strings score exactly 1: no other pair that fits the lanes comes within the margin of it.
    auto score = hn::IfThenElse(hn::Gt(jaro, hn::Set(d, 1 - f32_margin)), one, jaro);
    if constexpr (winkler) {
      const auto weight = hn::IfThenElseZero(hn::Gt(jaro, hn::Set(d, 0.7F - f32_margin)), c.prefix);
      score = hn::MulAdd(hn::Mul(weight, hn::Set(d, 0.1F)), hn::Sub(one, score), score);
      hn::StoreU(score, d, out + lane);
      if (hn::AllFalse(d, hn::And(hn::Gt(weight, hn::Zero(d)), hn::Lt(jaro, hn::Set(d, 0.7F + f32_margin)))))
        continue;
      for (int k = lane; k < lane + static_cast<int>(hn::MaxLanes(d)); ++k) {
        out[k] = static_cast<float>(exact_score(space, k, row_length));
      }
    } else {
      hn::StoreU(score, d, out + lane);
    }
  }
}

/// The operations of score_of(), so the same bits.
template <bool winkler>
HWY_INLINE void write_scores(const Workspace& space, int count, int row_length, double* out) {
#if HWY_HAVE_FLOAT64
  const hn::ScalableTag<double> d;
  const auto one = hn::Set(d, 1);
  for (int lane = 0; lane < count; lane += hn::MaxLanes(d)) {
    const Counts<hn::ScalableTag<double>> c(space.codes + lane);
    const auto coverage = hn::Add(hn::Div(c.matches, hn::Set(d, row_length)),
                                  hn::Div(c.matches, hn::Max(hn::Load(d, space.lengths + lane), one)));
    const auto order = hn::Div(hn::Sub(c.matches, c.transpositions), hn::Max(c.matches, one));
    auto score = hn::Div(hn::Add(coverage, order), hn::Set(d, 3));
    if constexpr (winkler) {
      const auto boost = hn::Mul(hn::Mul(c.prefix, hn::Set(d, prefix_weight)), hn::Sub(one, score));
      score = hn::Add(score, hn::IfThenElseZero(hn::Gt(score, hn::Set(d, boost_above)), boost));
    }
    hn::StoreU(score, d, out + lane);
  }
#endif
}

template <bool winkler, class Scorer, class Real>
HWY_INLINE void score_row(Workspace& space, const Strip& strip, Scorer& scorer, Index i, String row,
                          MatrixSink<Real>& sink) {
  Real* const out = sink.row(i);
  constexpr int line = 64 / sizeof(Real);
  for (int k = 0; strip.dense && k <= Scorer::lanes; k += line) __builtin_prefetch(out + strip.first + k, 1);
  scorer.template compare<winkler, false>(row, 0);
  if (strip.dense) return write_scores<winkler>(space, Scorer::lanes, row.length, out + strip.first);
  Real* const scores = std::get<Real*>(std::make_tuple(space.scores, space.exact_scores));
  write_scores<winkler>(space, scorer.count(), row.length, scores);
  for (int lane = 0; lane < scorer.count(); ++lane) out[strip.columns[lane]] = scores[lane];
}

/// Three sieves, each an upper bound: the lengths, the matches, and the score in f32. What passes is scored
/// exactly.
template <bool winkler, class Scorer>
HWY_INLINE void score_row(Workspace& space, const Strip& strip, Scorer& scorer, Index i, String row,
                          MatchSink& sink) {
  const MatchSink::Row& own = sink.row(i);
  const auto length = static_cast<float>(row.length);
  const auto nearest = static_cast<float>(std::clamp(row.length, strip.shortest, strip.longest));
  if (sink.skips(i, strip) || 1 + lesser(length, nearest) / greater(length, nearest) < own.coverage) return;
  const auto shortest = static_cast<float>(strip.shortest);
  const float fewest = std::ceil(own.coverage * length * shortest / (length + shortest));
  if (!scorer.template compare<winkler, true>(row, static_cast<int>(greater(fewest, 0.0F)))) return;
  write_scores<winkler>(space, scorer.count(), row.length, space.scores);
  const hn::ScalableTag<float> d;
  constexpr int step = hn::MaxLanes(d);
  for (int first = 0; first < scorer.count(); first += step) {
    const float floor = static_cast<float>(own.floor) - f32_margin;
    std::uint8_t mask[8] = {};
    hn::StoreMaskBits(d, hn::Ge(hn::Load(d, space.scores + first), hn::Set(d, floor)), mask);
    for (unsigned bits = mask[0] | mask[1] << 8; bits != 0; bits &= bits - 1) {
      const int lane = first + __builtin_ctz(bits);
      if (lane < scorer.count()) sink.put(i, strip.columns[lane], exact_score(space, lane, row.length));
    }
  }
}

template <class T, int words, class Sink>
void score_strip(Workspace& space, const Tile& tile, const Strip& strip, const std::vector<Index>& rows,
                 bool winkler, Sink& sink) {
  StripScorer<T, words> scorer(space, strip, tile.b);
  for (const Index i : rows) {
    if (!winkler) {
      score_row<false>(space, strip, scorer, i, tile.a[i], sink);
    } else {
      score_row<true>(space, strip, scorer, i, tile.a[i], sink);
    }
  }
}

/// `rows` fit a lane, are not empty, and come in order of length.
template <class Sink>
void score_strips(const Tile& tile, const std::vector<Index>& rows, bool winkler, Sink& sink) {
  const std::unique_ptr<Workspace> space(new Workspace);  // make_unique would zero it
  space->slots.resize(tile.alphabet);
  for (const Panel* panel = tile.first_panel; panel != tile.end_panel && !call_limits().must_stop(); ++panel) {
    for (const Strip& strip : panel->strips) {
      if constexpr (std::is_same_v<Sink, MatchSink>) {
        if (sink.is_full() || sink.skips(tile.rows.begin, strip)) continue;
      }
      switch (strip.lane_bits) {
        case 16: score_strip<std::uint16_t, 1>(*space, tile, strip, rows, winkler, sink); break;
        case 32: score_strip<std::uint32_t, 1>(*space, tile, strip, rows, winkler, sink); break;
        case 64: score_strip<std::uint64_t, 1>(*space, tile, strip, rows, winkler, sink); break;
        default: score_strip<std::uint64_t, 2>(*space, tile, strip, rows, winkler, sink);
      }
    }
  }
}
