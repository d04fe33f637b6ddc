// From a strip's counts to Jaro's scores, and the loops over a tile. Included in the namespace of each Highway
// target.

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

template <bool winkler>
struct JaroScores {
  static constexpr bool counts_edits = false;
  const std::uint32_t* codes;
  const StripTable& table;
  int row_length;
  double weight;

  double exact(int lane) const {
    const int code = static_cast<int>(codes[lane]);
    return score_of(code & 255, code >> transpositions_shift, code >> prefix_shift & 7, row_length,
                    static_cast<int>(table.lengths[lane]), weight);
  }

  /// With one division. Whether a score within rounding of 0.7 is boosted is left to score_of().
  HWY_INLINE void write(int count, float* out) const {
    const hn::ScalableTag<float> d;
    const auto inverse = hn::Set(d, 1.0F / static_cast<float>(row_length)), one = hn::Set(d, 1);
    for (int lane = 0; lane < count; lane += hn::MaxLanes(d)) {
      const Counts<hn::ScalableTag<float>> c(codes + lane);
      const auto order = hn::Div(hn::Sub(c.matches, c.transpositions), hn::Max(c.matches, one));
      const auto sum =
          hn::MulAdd(c.matches, hn::Add(inverse, hn::Load(d, table.inverse_lengths + lane)), order);
      const auto jaro = hn::Mul(sum, hn::Set(d, 1.0F / 3));
      // Identical strings score exactly 1: no other pair that fits the lanes comes within the margin of it.
      auto score = hn::IfThenElse(hn::Gt(jaro, hn::Set(d, 1 - f32_margin)), one, jaro);
      if constexpr (winkler) {
        const auto prefix = hn::IfThenElseZero(hn::Gt(jaro, hn::Set(d, 0.7F - f32_margin)), c.prefix);
        score = hn::MulAdd(hn::Mul(prefix, hn::Set(d, static_cast<float>(weight))), hn::Sub(one, score), score);
        hn::StoreU(hn::Min(score, one), d, out + lane);
        if (hn::AllFalse(d, hn::And(hn::Gt(prefix, hn::Zero(d)), hn::Lt(jaro, hn::Set(d, 0.7F + f32_margin)))))
          continue;
        for (int k = lane; k < lane + static_cast<int>(hn::MaxLanes(d)); ++k)
          out[k] = static_cast<float>(exact(k));
      } else {
        hn::StoreU(score, d, out + lane);
      }
    }
  }

  /// The operations of score_of(), so the same bits.
  HWY_INLINE void write(int count, double* out) const {
#if HWY_HAVE_FLOAT64
    const hn::ScalableTag<double> d;
    const auto one = hn::Set(d, 1);
    for (int lane = 0; lane < count; lane += hn::MaxLanes(d)) {
      const Counts<hn::ScalableTag<double>> c(codes + lane);
      const auto coverage = hn::Add(hn::Div(c.matches, hn::Set(d, row_length)),
                                    hn::Div(c.matches, hn::Max(load_as(d, table.lengths + lane), one)));
      const auto order = hn::Div(hn::Sub(c.matches, c.transpositions), hn::Max(c.matches, one));
      auto score = hn::Div(hn::Add(coverage, order), hn::Set(d, 3));
      if constexpr (winkler) {
        const auto boost = hn::Mul(hn::Mul(c.prefix, hn::Set(d, weight)), hn::Sub(one, score));
        score = hn::Min(hn::Add(score, hn::IfThenElseZero(hn::Gt(score, hn::Set(d, boost_above)), boost)), one);
      }
      hn::StoreU(score, d, out + lane);
    }
#endif
  }
};

template <bool winkler, class Scorer, class Real>
HWY_INLINE bool compare_row(const Strip& strip, Scorer& scorer, Index i, String row, MatrixSink<Real>& sink) {
  prefetch_row(strip, i, sink);
  return scorer.template compare<winkler, false>(row, 0);
}

/// Prunes by two upper bounds on the score: from the lengths, and then from the number of matches.
template <bool winkler, class Scorer>
HWY_INLINE bool compare_row(const Strip& strip, Scorer& scorer, Index i, String row, MatchSink& sink) {
  const float coverage = sink.row(i).coverage;
  const auto length = static_cast<float>(row.length);
  const auto nearest = static_cast<float>(std::clamp(row.length, strip.shortest, strip.longest));
  if (sink.skips(i, strip) || 1 + lesser(length, nearest) / greater(length, nearest) < coverage) return false;
  const auto shortest = static_cast<float>(strip.shortest);
  const float fewest = std::ceil(coverage * length * shortest / (length + shortest));
  return scorer.template compare<winkler, true>(row, static_cast<int>(greater(fewest, 0.0F)));
}

template <class T, int words, bool winkler, class Sink>
void score_strip(StripBuffers& buffers, const Tile& tile, const Strip& strip, const std::vector<Index>& rows,
                 double weight, Sink& sink) {
  StripScorer<T, words> scorer(buffers, strip, tile.b);
  for (const Index i : rows) {
    const String row = tile.a[i];
    if (compare_row<winkler>(strip, scorer, i, row, sink))
      put_row(buffers, strip, JaroScores<winkler>{buffers.codes, *buffers.table, row.length, weight}, i, sink);
  }
}

/// `rows` fit a lane, are not empty, and come in order of length.
template <bool winkler, class Sink>
void score_strips_with(const Tile& tile, const std::vector<Index>& rows, double weight, Sink& sink) {
  const auto buffers = std::make_unique<StripBuffers>(tile.alphabet);
  for_each_strip(tile, sink, [&](const Strip& strip) {
    switch (strip.lane_bits) {
      case 16: return score_strip<std::uint16_t, 1, winkler>(*buffers, tile, strip, rows, weight, sink);
      case 32: return score_strip<std::uint32_t, 1, winkler>(*buffers, tile, strip, rows, weight, sink);
      case 64: return score_strip<std::uint64_t, 1, winkler>(*buffers, tile, strip, rows, weight, sink);
      default: return score_strip<std::uint64_t, 2, winkler>(*buffers, tile, strip, rows, weight, sink);
    }
  });
}

template <class Sink>
void score_jaro_strips(const JaroScorer& scorer, const Tile& tile, const std::vector<Index>& rows, Sink& sink) {
  scorer.most_prefix > 0 ? score_strips_with<true>(tile, rows, scorer.weight, sink)
                         : score_strips_with<false>(tile, rows, 0, sink);
}
