// A vector pass over one block on the CPU. Included in the namespace of each lane type, after widen-inl.hpp.

/// Gives a block's weights a run at a time, in whole packs: in place if it can.
template <class Real>
class BlockReader {
 public:
  static constexpr Index pack = lane_count<Wide<Real>>;
  static constexpr Index run = distributions::run_length<Real> * lane_count<Narrow<Real>>;

  /// With `as_weights`, logarithms become their weights.
  BlockReader(const Pass& pass, const Stretch& input, int inputs, bool as_weights)
      : pass_(pass),
        input_(input),
        inputs_(inputs),
        weighs_(pass.logs && as_weights),
        in_place_(is_plain(input.p) && is_plain(input.q) && !pass.omits_nan && !weighs_) {}

  /// Reads from `first`, and sets `count` to how many. Past the block's end are weights of zero.
  METRIKOS_FN Strip<Real> read(Index first, Index& count) {
    count = lesser(run, input_.size - first);
    if (!in_place_ || count < pack) return copy(first, count);
    count -= count % pack;
    return {place(input_.p) + first, place(input_.q) + first};
  }

 private:
  static bool is_plain(const Source& source) { return source.is_stored_as<Real>() && source.step == 1; }
  static const Real* place(const Source& source) {
    return static_cast<const Real*>(source.data) + source.origin;
  }

  __attribute__((noinline)) Strip<Real> copy(Index first, Index& count) {
    const Index padded = ceil_div(count, pack) * pack;
    const int copies = pass_.omits_nan ? 2 : inputs_;
    const Real* from[2] = {copies_[0], copies_[1]};
    for (int k = 0; k < copies; ++k) {
      const Source source = (k == 0 ? input_.p : input_.q).from(first);
      if (is_plain(source) && padded == count && !pass_.omits_nan) {
        from[k] = place(source);
      } else {
        widen(source, count, copies_[k]);
        std::fill(copies_[k] + count, copies_[k] + padded, static_cast<Real>(pass_.nothing()));
      }
    }
    if (pass_.omits_nan) omit_nans(copies_[0], copies_[1], padded, static_cast<Real>(pass_.nothing()));
    if constexpr (sizeof(Real) == 8) {
      for (int k = 0; k < inputs_ && weighs_; ++k) {
        double peaks[pack];
        std::fill_n(peaks, pack, k == 0 ? pass_.peak_p : pass_.peak_q);
        to_weights(std::exchange(from[k], copies_[k]), pack, prefetch_bytes, padded / pack, peaks, copies_[k]);
      }
    }
    count = padded;
    return {from[0], from[inputs_ - 1]};
  }

  const Pass& pass_;
  const Stretch& input_;
  int inputs_;
  bool weighs_, in_place_;
  alignas(64) Real copies_[2][run];
};

template <class Lane>
METRIKOS_FN distributions::Tally tally_of_lanes(const Sums<Narrow<double>>& total,
                                                const Sums<Narrow<Lane>>& sums) {
  return {{{sum_of_lanes(total.p)},
           {sum_of_lanes(total.q)},
           {sum_of_lanes(total.term)},
           {sum_of_lanes(total.extra)}},
          {least_of_lanes(sums.least), least_of_lanes(sums.guard)}};
}

/// Gives contiguous elements of a narrower type than the lanes, which widen them as they load.
template <class Stored, class V>
class PlainReader {
 public:
  static constexpr Index pack = lane_count<V>;

  PlainReader(const Stretch& input, Index run, Stored nothing) : input_(input), run_(run), nothing_(nothing) {}

  METRIKOS_FN Strip<Stored> read(Index first, Index& count) {
    const Stored* const p = static_cast<const Stored*>(input_.p.data) + input_.p.origin + first;
    const Stored* const q = static_cast<const Stored*>(input_.q.data) + input_.q.origin + first;
    count = lesser(run_, input_.size - first);
    if (count < pack) return padded(p, q, std::exchange(count, pack));
    count -= count % pack;
    return {p, q};
  }

 private:
  __attribute__((noinline)) Strip<Stored> padded(const Stored* p, const Stored* q, Index count) {
    std::fill(std::copy_n(p, count, last_[0]), last_[0] + pack, nothing_);
    std::fill(std::copy_n(q, count, last_[1]), last_[1] + pack, nothing_);
    return {last_[0], last_[1]};
  }

  const Stretch& input_;
  Index run_;
  Stored nothing_, last_[2][pack];
};

/// Long chains need four vectors to fill the pipelines. With two logarithms under way, two vectors do, and
/// four might not fit the registers.
template <class F>
constexpr bool takes_two_vectors = F::is_mean_log || (F::operations.log_ratios > 1 && vector_registers < 32);
template <class F, class Real>
using FastLanes = std::conditional_t<takes_two_vectors<F>, Middling<Real>, Wide<Real>>;

/// While the division of one pack is under way, the series of the pack before is summed.
template <class F, class Real, class Reader>
METRIKOS_FN distributions::Tally sum_runs(Reader& reader, Index size, Real parameter) {
  using V = FastLanes<F, Real>;
  Sums<Narrow<double>> total;
  Sums<Narrow<Real>> sums;
  [[maybe_unused]] V waiting(0);
  [[maybe_unused]] Reduced<V> started{V(0), V(0)};
  for (Index first = 0, count = 0; first < size; first += count) {
    const auto strip = reader.read(first, count);
    for (Index i = 0, end = count; i < end; i += lane_count<V>) {
      const V x = load_ahead<V>(strip.p + i), y = F::inputs == 2 ? load_ahead<V>(strip.q + i) : x;
      if constexpr (F::is_mean_log) {
        const Reduced<V> next = F::start(sums, x, y);
        F::end(sums, waiting, started);
        waiting = x;
        started = next;
      } else {
        F::add(sums, x, y, V(parameter));
      }
    }
    end_run(total, sums);
    start_run(sums);
  }
  if constexpr (F::is_mean_log) {
    F::end(sums, waiting, started);
    end_run(total, sums);
  }
  return tally_of_lanes<Real>(total, sums);
}

template <class F, class Real>
distributions::Tally fast_block(const Pass& pass, const Stretch& input) {
  BlockReader<Real> reader(pass, input, F::inputs, pass.stage != Stage::peaks);
  return sum_runs<F>(reader, input.size, static_cast<Real>(pass.parameter));
}

/// For floats of 16 bits.
template <class F, class Stored>
distributions::Tally short_block(const Pass& pass, const Stretch& input) {
  PlainReader<Stored, FastLanes<F, float>> reader(input, BlockReader<float>::run, {0});
  return sum_runs<F>(reader, input.size, static_cast<float>(pass.parameter));
}

/// For logarithms that have their peaks. A weight that underflows is exactly zero here, and a logarithm of
/// -infinity beside any other makes the terms' sum infinite or NaN.
template <class F, class Stored>
distributions::Tally logs_block(const Pass& pass, const Stretch& input) {
  using V = Middling<double>;
  BlockReader<Stored> reader(pass, input, F::inputs, false);
  const V peak_p(pass.peak_p), peak_q(pass.peak_q), log2e(1 / ln2), lowest(-1023), none(-infinity);
  Sums<Narrow<double>> total, sums;
  for (Index first = 0, count = 0; first < input.size; first += count) {
    const Strip<Stored> strip = reader.read(first, count);
    for (Index i = 0, end = count; i < end; i += lane_count<V>) {
      const V x = (load_ahead<V>(strip.p + i) - peak_p) * log2e;
      const V y = F::inputs == 2 ? (load_ahead<V>(strip.q + i) - peak_q) * log2e : x;
      const V p = exp2_unchecked<sizeof(Stored) == 4>(at_least(lowest, x)).value();
      accumulate(sums.p, p);
      if (F::inputs == 2) accumulate(sums.q, exp2_unchecked<sizeof(Stored) == 4>(at_least(lowest, y)).value());
      accumulate(sums.term, p, if_less(none, x, F::log2_of_logs(x, y), V(0)));
    }
    end_run(total, sums);
    start_run(sums);
  }
  return tally_of_lanes<double>(total, sums);
}

/// Knuth's two-sum in each lane.
template <class V>
METRIKOS_FN void add_keeping_rounding(V& high, V& low, V x) {
  const V sum = high + x, part = sum - high;
  low = low + ((high - (sum - part)) + (x - part));
  high = sum;
}

template <class V>
METRIKOS_FN void end_run_exactly(Sums<V>& high, Sums<V>& low, const Sums<V>& run) {
  add_keeping_rounding(high.p, low.p, run.p);
  add_keeping_rounding(high.q, low.q, run.q);
  add_keeping_rounding(high.term, low.term, run.term);
  add_keeping_rounding(high.extra, low.extra, run.extra);
}

template <class V>
METRIKOS_FN DoubleDouble exact_sum_of_lanes(V high, V low) {
  double lanes[lane_count<V>];
  store(high, lanes);
  DoubleDouble sum{sum_of_lanes(low)};
  for (const double lane : lanes) sum += lane;
  return sum;
}

/// The pass's frame in each lane.
template <class V>
METRIKOS_FN WeightFrame<V> frame_of(const Pass& pass, bool compares, const WeightFrame<V>* /*kind*/) {
  const auto one =
      scalar::WeightFrame<double>::of({pass.sum_p, pass.sum_q, 0, 0}, compares, pass.normalize, is_single<V>);
  return {V(one.scale), V(one.q_scale), V(one.total)};
}

template <class V>
METRIKOS_FN LogFrame<V> frame_of(const Pass& pass, bool compares, const LogFrame<V>* /*kind*/) {
  const auto one = scalar::LogFrame<double>::of({pass.sum_p, pass.sum_q, pass.peak_p, pass.peak_q}, compares,
                                                pass.normalize, false);
  return {V(one.scale),  V(one.total), V(one.log_total),   V(one.peak_p),
          V(one.peak_q), V(one.shift), V(one.offset_high), V(one.offset_low)};
}

/// A negative q is an error even beside an infinite value.
template <class Real>
METRIKOS_FN void keep_least_of_rest(Narrow<Real>& least, BlockReader<Real>& reader, Index first, Index size) {
  for (Index count = 0; first < size; first += count) {
    const Strip<Real> strip = reader.read(first, count);
    for (Index i = 0; i < count; i += lane_count<Wide<Real>>)
      keep_least(least, load_ahead<Wide<Real>>(strip.q + i));
  }
}

template <class F, class Real, template <class> class Frame>
distributions::Tally steady_block(const Pass& pass, const Stretch& input) {
  using V = Middling<Real>;
  BlockReader<Real> reader(pass, input, F::inputs, false);
  const Frame<V> frame = frame_of(pass, F::compares, static_cast<const Frame<V>*>(nullptr));
  const V t(static_cast<Real>(pass.parameter)), nothing(static_cast<Real>(pass.nothing()));
  const bool thorough = pass.thorough;
  Sums<Narrow<double>> total, dropped;
  Sums<Narrow<Real>> sums;
  for (Index first = 0, count = 0; first < input.size; first += count) {
    const Strip<Real> strip = reader.read(first, count);
    for (Index i = 0, end = count; i < end; i += lane_count<V>) {
      const V x = load_ahead<V>(strip.p + i), y = F::inputs == 2 ? load_ahead<V>(strip.q + i) : x;
      if (all_are(nothing, x, y)) continue;
      F::add_steadily(sums, frame.pair(x, y), t);
      if constexpr (sizeof(Real) == 8) {
        if (!thorough) continue;
        end_run_exactly(total, dropped, sums);
        start_run(sums);
      }
    }
    end_run(total, sums);
    start_run(sums);
    if (F::needs_support(pass.parameter) && least_of_lanes(sums.guard) < 0) {  // the value is infinite
      if (!pass.logs) keep_least_of_rest(sums.least, reader, first + count, input.size);
      break;
    }
  }
  distributions::Tally tally = tally_of_lanes<Real>(total, sums);
  if (thorough) {
    tally.sum[0] = exact_sum_of_lanes(total.p, dropped.p);
    tally.sum[1] = exact_sum_of_lanes(total.q, dropped.q);
    tally.sum[2] = exact_sum_of_lanes(total.term, dropped.term);
    tally.sum[3] = exact_sum_of_lanes(total.extra, dropped.extra);
  }
  return tally;
}

template <class F>
distributions::BlockFunction pick_block_of(F /*formula*/, const Pass& pass, const Stretch& input) {
  const bool single = is_single_type(input.p.type) && is_single_type(input.q.type);
  const bool narrow = single && !pass.logs && (pass.stage == Stage::fast || pass.stage == Stage::steady);
  if (pass.stage == Stage::peaks)
    return single ? &fast_block<PeaksFormula, float> : &fast_block<PeaksFormula, double>;
  if (pass.is_steady() && pass.logs) return &steady_block<F, double, LogFrame>;
  if (pass.is_steady())
    return narrow ? &steady_block<F, float, WeightFrame> : &steady_block<F, double, WeightFrame>;
  if constexpr (F::is_mean_log) {
    if (pass.logs && pass.normalize) return single ? &logs_block<F, float> : &logs_block<F, double>;
  }
  if (narrow && input.p.type == input.q.type && input.p.step == 1 && input.q.step == 1 && !pass.omits_nan) {
    if (input.p.type == ElementType::f16) return &short_block<F, Float16>;
    if (input.p.type == ElementType::bf16) return &short_block<F, BFloat16>;
  }
  return narrow ? &fast_block<F, float> : &fast_block<F, double>;
}

inline distributions::BlockFunction pick_block(const Pass& pass, const Stretch& input) {
  return with_formula(pass.formula, [&](auto f) { return pick_block_of(f, pass, input); });
}
