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

  /// Reads from `first`, and sets `count` to how many. Past the block's end are weights of zero. A copy has at
  /// most one run, and a strip in place up to `most` elements.
  METRIKOS_FN Strip<Real> read(Index first, Index& count, Index most = run) {
    count = lesser(in_place_ ? most : run, input_.size - first);
    if (count >= pack) count -= count % pack;  // in a copy too, so that its runs and its bits are the same
    if (!in_place_ || count < pack) return copy(first, count);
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
        to_weights(std::exchange(from[k], copies_[k]), pack, prefetch_bytes, padded / pack, peaks,
                   k == 1 && is_log_of_q_taken(pass_.formula), copies_[k]);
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

  explicit PlainReader(const Segment& input) : input_(input) {}

  METRIKOS_FN Strip<Stored> read(Index first, Index& count, Index most) {
    const Stored* const p = static_cast<const Stored*>(input_.p.data) + input_.p.origin + first;
    const Stored* const q = static_cast<const Stored*>(input_.q.data) + input_.q.origin + first;
    count = lesser(most, input_.size - first);
    if (count < pack) return padded(p, q, std::exchange(count, pack));
    count -= count % pack;
    return {p, q};
  }

 private:
  __attribute__((noinline)) Strip<Stored> padded(const Stored* p, const Stored* q, Index count) {
    std::fill(std::copy_n(p, count, last_[0]), last_[0] + pack, Stored{0});
    std::fill(std::copy_n(q, count, last_[1]), last_[1] + pack, Stored{0});
    return {last_[0], last_[1]};
  }

  const Segment& input_;
  Stored last_[2][pack];
};

/// Long chains need four vectors to fill the pipelines. With two logarithms under way, two vectors do, and
/// four might not fit the registers.
template <class F>
constexpr bool takes_two_vectors = F::is_mean_log || F::takes_log_of_q ||
                                   (F::operations.log_ratios > 1 && vector_registers < 32);
template <class F, class Real>
using FastLanes = std::conditional_t<takes_two_vectors<F>, HalfWide<Real>, Wide<Real>>;

/// What the fast pass over a block carries from one strip to the next.
template <class F, class Real>
struct FastSums {
  using V = FastLanes<F, Real>;
  Sums<Narrow<double>> total;
  Sums<Narrow<Real>> run;
  V pending_p = V(0);
  Reduced<V> pending_log = {V(0), V(0)};

  METRIKOS_FN FastSums() {}  // NOLINT(modernize-use-equals-default): as for Sums
};

template <class F, class V>
METRIKOS_FN bool lacks_support(const Sums<V>& sums) {
  return F::takes_log_of_q && count_chosen(is_less(sums.guard, V(0))) > 0;
}

/// Software pipelining: the division of one pack overlaps the series of the pack before. This is apart from the
/// reader because a call in the loop, however rare, makes GCC keep the pipeline in memory.
template <class F, class Real, class Stored>
__attribute__((noinline)) void sum_strip(FastSums<F, Real>& kept, const Stored* p, const Stored* q, Index count,
                                         Real parameter) {
  using V = FastLanes<F, Real>;
  Sums<Narrow<Real>> sums;
  sums.least = copy_of(kept.run.least);
  sums.guard = copy_of(kept.run.guard);
  V pending_p = copy_of(kept.pending_p);
  Reduced<V> pending_log{copy_of(kept.pending_log.exponent), copy_of(kept.pending_log.z)};
  for (Index i = 0; i < count && !lacks_support<F>(sums);) {
    for (const Index end = lesser(i + BlockReader<Real>::run, count); i < end; i += lane_count<V>) {
      const V x = load_ahead<V>(p + i), y = F::inputs == 2 ? load_ahead<V>(q + i) : x;
      if constexpr (F::is_mean_log) {
        const Reduced<V> next = F::start(sums, x, y, V(parameter));
        F::end(sums, pending_p, pending_log);
        pending_p = copy_of(x);
        pending_log = {copy_of(next.exponent), copy_of(next.z)};
      } else {
        F::add(sums, x, y, V(parameter));
      }
    }
    end_run(kept.total, sums);
    start_run(sums);
  }
  kept.run.least = copy_of(sums.least);
  kept.run.guard = copy_of(sums.guard);
  kept.pending_p = copy_of(pending_p);
  kept.pending_log = {copy_of(pending_log.exponent), copy_of(pending_log.z)};
}

/// It stops early at a q that is too small for its logarithm.
template <class F, class Real, class Reader>
METRIKOS_FN distributions::PassSums sum_runs(Reader& reader, Index size, Real parameter) {
  FastSums<F, Real> s;
  for (Index first = 0, count = 0; first < size && !lacks_support<F>(s.run); first += count) {
    const auto strip = reader.read(first, count, size);
    sum_strip(s, strip.p, strip.q, count, parameter);
  }
  if constexpr (F::is_mean_log) {
    F::end(s.run, s.pending_p, s.pending_log);
    end_run(s.total, s.run);
  }
  return sums_of_lanes<Real>(s.total, s.run);
}

template <class F, class Real>
distributions::PassSums fast_block(const Pass& pass, const Segment& input) {
  BlockReader<Real> reader(pass, input, F::inputs, pass.stage != Stage::peaks);
  return sum_runs<F>(reader, input.size, static_cast<Real>(pass.parameter));
}

/// For floats of 16 bits.
template <class F, class Stored>
distributions::PassSums short_block(const Pass& pass, const Segment& input) {
  PlainReader<Stored, FastLanes<F, float>> reader(input);
  return sum_runs<F>(reader, input.size, static_cast<float>(pass.parameter));
}

/// e^x as a power of two and a factor near 1, so that a sum can take their product. It is zero below e^-709.
template <bool rough, class V>
METRIKOS_FN V split_exponential(V x, V& factor) {
  const V inside = at_least(V(-1023 * ln2), x), rounder(0x1.8p52 + 1023), log2e(1 / ln2);
  const V rounded = mul_add(inside, log2e, rounder), fraction = mul_sub(inside, log2e, rounded - rounder);
  factor = mul_add(fraction, rough ? short_exp2m1_series(fraction) : exp2m1_series(fraction), V(1));
  return from_bits<V>(shift_left<mantissa_bits<V>>(to_bits(rounded)));
}

/// For logarithms whose peaks are known. A weight that underflows is exactly zero here, and a logarithm of
/// -infinity beside any other makes the terms' sum infinite or NaN.
template <class F, class Stored>
distributions::PassSums logs_block(const Pass& pass, const Segment& input) {
  using V = HalfWide<double>;
  constexpr bool single = sizeof(Stored) == 4;
  BlockReader<Stored> reader(pass, input, F::inputs, false);
  const V peak_p(pass.peak_p), peak_q(pass.peak_q), none(-infinity);
  // The pass for the peaks has left this slice in the cache, so memory is free to bring the next.
  const Index ahead = greater(pass.next_slice * Index{sizeof(Stored)}, prefetch_bytes);
  Sums<Narrow<double>> total, sums;
  for (Index first = 0, count = 0; first < input.size; first += count) {
    const Strip<Stored> strip = reader.read(first, count);
    for (Index i = 0, end = count; i < end; i += lane_count<V>) {
      const V x = load_ahead<V>(strip.p + i, ahead) - peak_p;
      const V y = F::inputs == 2 ? load_ahead<V>(strip.q + i, ahead) - peak_q : x;
      const V log = if_less(none, x, F::log_of_logs(x, y), V(0));
      V factor;
      const V power = split_exponential<single>(x, factor), p = power * factor;
      accumulate(sums.p, p);
      accumulate(sums.term, p, log);
      if constexpr (F::inputs == 2) {
        const V power_q = split_exponential<single>(y, factor);
        accumulate(sums.q, power_q, factor);
        if (!single) keep_least(sums.guard, if_less(V(faintest_log), x, y - V(deepest_log), V(0)));
      }
    }
    end_run(total, sums);
    start_run(sums);
  }
  total.term = total.term * Narrow<double>(1 / ln2);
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

template <class F, class Real, template <class> class Frame>
distributions::PassSums steady_block(const Pass& pass, const Segment& input) {
  // Four vectors share the cost of a thorough pass's exact sums. Terms that compare branch on a whole pack.
  using V = std::conditional_t<F::compares || !std::is_same_v<Frame<Narrow<Real>>, WeightFrame<Narrow<Real>>>,
                               HalfWide<Real>, Wide<Real>>;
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
    if (F::needs_support(pass.parameter) && least_of_lanes(sums.guard) < 0) break;  // the value is infinite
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
