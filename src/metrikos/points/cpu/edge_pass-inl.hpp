// The first pass of a comparison with a few edges, in f32. Included in the namespace of each vector target.

/// Counts the pairs that are surely below each of `edges` limits, and finds the candidates that it cannot
/// settle.
///
/// Separations are raised by a bias, which puts them in two binades, where a step of the bits is a known error.
/// Their bits less those of a limit are saturated to 16, so one operation serves two vectors of pairs: the sign
/// gives the count, and the unsigned minimum tells whether any pair was within the error of a limit.
template <Norm norm, int edges, bool folds>
class EdgePass {
  using Words = hn::ScalableTag<std::int32_t>;
  using Halves = hn::ScalableTag<std::uint16_t>;
  using Counts = hn::Vec<Halves>;
  static constexpr int step = lane_count<Floats>;
  /// A pair in doubt sends this many candidates to the second look.
  static constexpr int run = 32;
  /// |a|^2 + |b|^2 - 2 a.b takes four operations, and the differences' squares six.
  static constexpr bool by_products = norm == Norm::l2 && !folds;

 public:
  /// `limits` are the user's, falling, and 0 where there are no more.
  METRIKOS_FN EdgePass(Neighbours<double, norm>& near, const double (&limits)[edges])
      : near_(near), own_(near.own_local()) {
    using Metric = Binning<norm>;
    const double unit = Metric::separation_at(near.scale());
    const double extent = near.extent_at(Metric::distance_at(limits[0] * unit));
    const double bias = static_cast<float>(Metric::separation_at(extent));
    // The bias and the limit add 4 roundings of the bias. By products the whole error is 17, and this gives 24.
    const double error = Metric::separation_at(extent + near.error_at(extent)) - bias + 6 * 0x1p-24 * bias;
    const auto bits = [&](double separation) {
      return static_cast<std::int32_t>(scalar::to_bits(static_cast<float>(bias + separation)));
    };
    bias_ = static_cast<float>(bias);
    // The steps are finest at a separation of 0, so the window of that serves every limit.
    window_ = error < bias / 2 ? bits(error) - bits(-error) + 2 : most_window;
    const double gap = Metric::separation_at(near.step());
    for (int e = 0; e < edges; ++e) {
      const double limit = gap > 0 ? greater(std::ceil(limits[e] / gap) - 0.5, 0.5) * gap : limits[e];
      lows_[e] = limits[e] > 0 && is_usable() ? bits(lesser(limit, limits[0]) * unit - error) : 0;
    }
  }

  METRIKOS_FN bool is_usable() const { return window_ < most_window; }

  /// Adds to `below` the pairs of all candidates but those that it puts in `doubted`.
  METRIKOS_FN void count(const Candidates& others, Index (&below)[edges], Candidates& doubted) const {
    Counts totals[edges];
    for (Counts& total : totals) total = hn::Zero(Halves());
    doubted.end_at(0);
    for (int first = 0; first < others.count; first += run) {
      const int end = lesser(first + run, others.count);
      Counts counts[edges], closest = hn::Set(Halves(), most_window);
      METRIKOS_UNROLL
      for (int e = 0; e < edges; ++e) counts[e] = totals[e];
      for (int i = 0; i < near_.size(); i += 2 * step) meet(i, others, first, end, counts, closest);
      const hn::RebindToSigned<Halves> signs;
      if (hn::AllFalse(signs, hn::Lt(hn::BitCast(signs, closest), hn::Set(signs, window_)))) {
        METRIKOS_UNROLL
        for (int e = 0; e < edges; ++e) totals[e] = counts[e];
      } else {
        std::memcpy(doubted.keys + doubted.count, others.keys + first, run * sizeof(float));
        doubted.end_at(doubted.count + end - first);
      }
    }
    METRIKOS_UNROLL
    for (int e = 0; e < edges; ++e) {
      Bits<Floats> pairs;
      pairs.v[0] = hn::BitCast(Bits<Floats>::Tag(), totals[e]);
      below[e] += total_of((pairs & Bits<Floats>(0xffff)) + shift_right<16>(pairs));
    }
  }

 private:
  static constexpr int most_window = 0x7fff;

  /// Two vectors of the cell from its point `i`, against some of the candidates.
  METRIKOS_FN void meet(int i, const Candidates& others, int first, int end, Counts (&counts)[edges],
                        Counts& closest) const {
    const Floats sides[3] = {Floats(near_.sides()[0]), Floats(near_.sides()[1]), Floats(near_.sides()[2])};
    Floats targets[2][3], starts[2];
    METRIKOS_UNROLL
    for (int k = 0; k < 2; ++k) {
      Floats(&target)[3] = targets[k];
      METRIKOS_UNROLL
      for (int axis = 0; axis < 3; ++axis) target[axis] = load<Floats>(own_ + axis * cell_size + i + k * step);
      starts[k] = Floats(bias_);
      if constexpr (by_products) {
        starts[k] = starts[k] + combine<norm>(target[0], target[1], target[2]);
        METRIKOS_UNROLL
        for (Floats& x : target)  // the padding keeps an infinite separation
          x = if_less(x, Floats(static_cast<float>(infinity)), x * Floats(-2), Floats(0));
      }
    }
    for (int j = first; j < end; ++j) {
      const unsigned id = others.id(j);
      Floats point[3];
      near_.load_local(id, point);
      hn::Vec<Words> bits[2];
      METRIKOS_UNROLL
      for (int k = 0; k < 2; ++k) {
        Floats raised = starts[k];
        if constexpr (by_products) {
          raised = raised + Floats(near_.square(id));
          METRIKOS_UNROLL
          for (int axis = 0; axis < 3; ++axis) raised = fused(targets[k][axis], point[axis], raised);
        } else {
          raised = raised + separation<norm, folds>(targets[k], point, sides);
        }
        bits[k] = hn::BitCast(Words(), raised.v[0]);
      }
      METRIKOS_UNROLL
      for (int e = 0; e < edges; ++e) {
        const hn::Vec<Words> low = hn::Set(Words(), lows_[e]);
        const Counts past = hn::BitCast(
            Halves(),
            hn::ReorderDemote2To(hn::RebindToSigned<Halves>(), hn::Sub(bits[0], low), hn::Sub(bits[1], low)));
        closest = hn::Min(closest, past);
        counts[e] = hn::Add(counts[e], hn::ShiftRight<15>(past));
      }
    }
  }

  const Neighbours<double, norm>& near_;
  const float* own_;
  float bias_;
  std::int32_t window_, lows_[edges];
};
