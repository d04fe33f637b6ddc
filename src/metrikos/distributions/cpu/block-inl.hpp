// A vector pass over one block on the CPU. Included in the namespace of each lane type, after widen-inl.hpp.

/// Gives a block's weights a run at a time, in whole packs: in place if it can.
template <class Real>
class BlockReader {
 public:
  static constexpr Index pack = lane_count<Wide<Real>>;
  static constexpr Index run = distributions::run_length<Real> * lane_count<Narrow<Real>>;

  /// With `as_weights`, logarithms become their weights.
  BlockReader(const Pass& pass, const Segment& input, int inputs, bool as_weights)
      : pass_(pass),
        input_(input),
        inputs_(inputs),
        exponentiates_(pass.logs && as_weights),
        in_place_(input.is_plain<Real>() && !pass.omits_nan && !exponentiates_) {}

  /// Reads from `first`, and sets `count` to how many. Past the block's end are weights of zero.
  METRIKOS_FN Strip<Real> read(Index first, Index& count) {
    count = lesser(run, input_.size - first);
    if (!in_place_ || count < pack) return copy(first, count);
    count -= count % pack;
    return {first_of(input_.p) + first, first_of(input_.q) + first};
  }

 private:
  static bool is_plain(const Source& source) { return source.is_stored_as<Real>() && source.step == 1; }
  static const Real* first_of(const Source& source) {
    return static_cast<const Real*>(source.data) + source.origin;
  }

  __attribute__((noinline)) Strip<Real> copy(Index first, Index& count) {
    const Index padded = ceil_div(count, pack) * pack;
    const int copies = pass_.omits_nan ? 2 : inputs_;
    const Real* from[2] = {copies_[0], copies_[1]};
    for (int k = 0; k < copies; ++k) {
      const Source source = (k == 0 ? input_.p : input_.q).from(first);
      const bool is_product = k == 1 && input_.has_product();
      if (!is_product && is_plain(source) && padded == count && !pass_.omits_nan) {
        from[k] = first_of(source);
      } else {
        is_product ? write_cells(input_.product, input_.first + first, count, copies_[k])
                   : widen(source, count, copies_[k]);
        std::fill(copies_[k] + count, copies_[k] + padded, static_cast<Real>(pass_.zero_weight()));
      }
    }
    if (pass_.omits_nan) omit_nans(copies_[0], copies_[1], padded, static_cast<Real>(pass_.zero_weight()));
    if constexpr (sizeof(Real) == 8) {
      for (int k = 0; k < inputs_ && exponentiates_; ++k) {
        double peaks[pack];
        std::fill_n(peaks, pack, k == 0 ? pass_.peak_p : pass_.peak_q);
        to_weights(std::exchange(from[k], copies_[k]), pack, prefetch_bytes, padded / pack, peaks, copies_[k]);
      }
    }
    count = padded;
    return {from[0], from[inputs_ - 1]};
  }

  const Pass& pass_;
  const Segment& input_;
  int inputs_;
  bool exponentiates_, in_place_;
  alignas(64) Real copies_[2][run];
};

template <class Lane>
METRIKOS_FN distributions::PassSums sums_of_lanes(const Sums<Narrow<double>>& total,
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

  PlainReader(const Segment& input, Index run, Stored zero_weight)
      : input_(input), run_(run), zero_weight_(zero_weight) {}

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
    std::fill(std::copy_n(p, count, last_[0]), last_[0] + pack, zero_weight_);
    std::fill(std::copy_n(q, count, last_[1]), last_[1] + pack, zero_weight_);
    return {last_[0], last_[1]};
  }

  const Segment& input_;
  Index run_;
  Stored zero_weight_, last_[2][pack];
};

/// Long chains need four vectors to fill the pipelines. With two logarithms under way, two vectors do, and
/// four might not fit the registers.
template <class F>
constexpr bool takes_two_vectors = F::is_mean_log || (F::operations.log_ratios > 1 && vector_registers < 32);
template <class F, class Real>
using FastLanes = std::conditional_t<takes_two_vectors<F>, HalfWide<Real>, Wide<Real>>;

/// Software pipelining: the division of one pack overlaps the series of the pack before.
template <class F, class Real, class Reader>
METRIKOS_FN distributions::PassSums sum_runs(Reader& reader, Index size, Real parameter) {
  using V = FastLanes<F, Real>;
  Sums<Narrow<double>> total;
  Sums<Narrow<Real>> sums;
  [[maybe_unused]] V pending_p(0);
  [[maybe_unused]] Reduced<V> pending_log{V(0), V(0)};
  for (Index first = 0, count = 0; first < size; first += count) {
    const auto strip = reader.read(first, count);
    for (Index i = 0, end = count; i < end; i += lane_count<V>) {
      const V x = load_ahead<V>(strip.p + i), y = F::inputs == 2 ? load_ahead<V>(strip.q + i) : x;
      if constexpr (F::is_mean_log) {
        const Reduced<V> next = F::start(sums, x, y);
        F::end(sums, pending_p, pending_log);
        pending_p = x;
        pending_log = next;
      } else {
        F::add(sums, x, y, V(parameter));
      }
    }
    end_run(total, sums);
    start_run(sums);
  }
  if constexpr (F::is_mean_log) {
    F::end(sums, pending_p, pending_log);
    end_run(total, sums);
  }
  return sums_of_lanes<Real>(total, sums);
}

template <class F, class Real>
distributions::PassSums fast_block(const Pass& pass, const Segment& input) {
  BlockReader<Real> reader(pass, input, F::inputs, pass.stage != Stage::peaks);
  return sum_runs<F>(reader, input.size, static_cast<Real>(pass.parameter));
}

/// For floats of 16 bits.
template <class F, class Stored>
distributions::PassSums short_block(const Pass& pass, const Segment& input) {
  PlainReader<Stored, FastLanes<F, float>> reader(input, BlockReader<float>::run, {0});
  return sum_runs<F>(reader, input.size, static_cast<float>(pass.parameter));
}

/// For logarithms whose peaks are known. A weight that underflows is exactly zero here, and a logarithm of
/// -infinity beside any other makes the terms' sum infinite or NaN.
template <class F, class Stored>
distributions::PassSums logs_block(const Pass& pass, const Segment& input) {
  using V = HalfWide<double>;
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
  return sums_of_lanes<double>(total, sums);
}

/// Adds x to high + low in each lane, keeping the rounding error.
template <class V>
METRIKOS_FN void two_sum(V& high, V& low, V x) {
  const V sum = high + x, part = sum - high;
  low = low + ((high - (sum - part)) + (x - part));
  high = sum;
}

template <class V>
METRIKOS_FN void end_run_exactly(Sums<V>& high, Sums<V>& low, const Sums<V>& run) {
  two_sum(high.p, low.p, run.p);
  two_sum(high.q, low.q, run.q);
  two_sum(high.term, low.term, run.term);
  two_sum(high.extra, low.extra, run.extra);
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
distributions::PassSums steady_block(const Pass& pass, const Segment& input) {
  using V = HalfWide<Real>;
  BlockReader<Real> reader(pass, input, F::inputs, false);
  const Frame<V> frame = frame_of(pass, F::compares, static_cast<const Frame<V>*>(nullptr));
  const V t(static_cast<Real>(pass.parameter)), zero_weight(static_cast<Real>(pass.zero_weight()));
  const bool thorough = pass.thorough;
  Sums<Narrow<double>> total, low;
  Sums<Narrow<Real>> sums;
  for (Index first = 0, count = 0; first < input.size; first += count) {
    const Strip<Real> strip = reader.read(first, count);
    for (Index i = 0, end = count; i < end; i += lane_count<V>) {
      const V x = load_ahead<V>(strip.p + i), y = F::inputs == 2 ? load_ahead<V>(strip.q + i) : x;
      if (all_are(zero_weight, x, y)) continue;
      F::add_steadily(sums, frame.pair(x, y), t);
      if constexpr (sizeof(Real) == 8) {
        if (!thorough) continue;
        end_run_exactly(total, low, sums);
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
  distributions::PassSums result = sums_of_lanes<Real>(total, sums);
  if (thorough) {
    result.sum[0] = exact_sum_of_lanes(total.p, low.p);
    result.sum[1] = exact_sum_of_lanes(total.q, low.q);
    result.sum[2] = exact_sum_of_lanes(total.term, low.term);
    result.sum[3] = exact_sum_of_lanes(total.extra, low.extra);
  }
  return result;
}

template <class F>
distributions::BlockFunction pick_block_of(F /*formula*/, const Pass& pass, const Segment& input) {
  const bool single = is_single_type(input.p.type) && is_single_type(input.q.type);
  const bool narrow = pass.f32_lanes;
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

inline distributions::BlockFunction pick_block(const Pass& pass, const Segment& input) {
  return with_formula(pass.formula, [&](auto f) { return pick_block_of(f, pass, input); });
}
