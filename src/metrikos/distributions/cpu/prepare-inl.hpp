// Turns rows into factors on the CPU. Included in the namespace of each lane type, after product-inl.hpp.

using distributions::Preparation;

/// A centred factor in f32 is flushed to zero below the first, and its row is refused above the second. So no
/// product is subnormal, and no sum overflows.
constexpr double least_centred = 0x1p-60, largest_centred = 0x1p50;

/// A few elements of a row, as doubles in the L1 cache.
struct RowChunk {
  using V = HalfWide<double>;
  static constexpr Index most = lesser<Index>(128, 64 * lane_count<V>);
  alignas(64) double at[most];
  Index size;

  /// Fills the last vector.
  METRIKOS_FN void pad(double value) {
    for (Index k = size; k % lane_count<V> != 0; ++k) at[k] = value;
  }

  void read(const Preparation& job, Index row, Index first) {
    Source source = job.panels.stored.from(first);
    source.origin += row * job.panels.pitch;
    size = lesser(most, job.panels.length - first);
    widen(source, size, at);
    pad(job.pass.zero_weight());
  }

  /// `peak` is the largest of the row, if it holds logarithms.
  __attribute__((noinline)) void read_weights(const Preparation& job, Index row, Index first, double peak) {
    read(job, row, first);
    for (Index k = 0; k < size && job.pass.logs; k += lane_count<V>)
      store(weight_of(load<V>(at + k), V(peak)), at + k);
  }

  METRIKOS_FN static double sum_of(V lanes) {
    Narrow<double> sum(0);
    accumulate(sum, lanes);
    return sum_of_lanes(sum);
  }

  METRIKOS_FN static double least_of(V lanes) {
    Narrow<double> least(infinity);
    keep_least(least, lanes);
    return least_of_lanes(least);
  }
};

/// What is found of a row while it is prepared.
struct RowSummary {
  using V = RowChunk::V;
  double peak = 0, inverse = 0;  ///< of its total weight
  double squared_shares = 0;
  bool in_range = false;
  DoubleDouble row_sum, factors, squared_factors;
  double least_factor = infinity;

  __attribute__((noinline)) void find_scale(const Preparation& job, Index row) {
    RowChunk chunk;
    V least(infinity), squares(0);
    for (Index first = 0; first < job.panels.length && job.pass.logs; first += chunk.most) {
      chunk.read(job, row, first);
      for (Index k = 0; k < chunk.size; k += lane_count<V>) keep_least(least, V(0) - load<V>(chunk.at + k));
    }
    peak = -RowChunk::least_of(least);
    least = V(infinity);
    DoubleDouble total;
    for (Index first = 0; first < job.panels.length; first += chunk.most) {
      chunk.read_weights(job, row, first, peak);
      V sum(0);
      for (Index k = 0; k < chunk.size; k += lane_count<V>) {
        const V weight = load<V>(chunk.at + k);
        accumulate(sum, weight);
        if (job.is_single) accumulate(squares, weight, weight);
        keep_least(least, if_less(V(0), magnitude(weight), weight, V(infinity)));
      }
      total += RowChunk::sum_of(sum);
    }
    inverse = 1 / total.value();
    squared_shares = RowChunk::sum_of(squares) * inverse * inverse;
    in_range = Preparation::is_in_range(RowChunk::least_of(least), inverse);
  }

  __attribute__((noinline)) void add_factors(RowChunk& chunk) {
    V least(infinity), sum(0), squares(0);
    chunk.pad(chunk.at[0]);
    for (Index k = 0; k < chunk.size; k += lane_count<V>) keep_least(least, load<V>(chunk.at + k));
    chunk.pad(0);
    for (Index k = 0; k < chunk.size; k += lane_count<V>) {
      const V factor = load<V>(chunk.at + k);
      accumulate(sum, factor);
      accumulate(squares, factor, factor);
    }
    least_factor = lesser(least_factor, RowChunk::least_of(least));
    factors += RowChunk::sum_of(sum);
    squared_factors += RowChunk::sum_of(squares);
  }

  /// A flat row is centred on its mean, where its norm is least. A peaked one is centred on its least factor: a
  /// few terms then make the sum, and its bound is tight if none of them is negative.
  void centre(Index length, Index row, const distributions::CentredFactors& to) const {
    constexpr double flat = 4;  // the mean square, over the square of the mean
    const double n = static_cast<double>(length), total = factors.value(), squares = squared_factors.value();
    const bool is_flat = n * squared_shares < flat && n * squares < flat * total * total;
    const double centre = to.centres[row] = is_flat ? total / n : least_factor;
    to.totals[row] = squares < largest_centred * largest_centred ? total : not_a_number;
    to.norms[row] =
        std::sqrt(squares * (1 + 0x1p-40) - centre * (2 * total - n * centre));  // with its rounding
    to.depths[row] = centre - least_factor;
  }
};

template <class F>
__attribute__((noinline)) void to_factors(const Preparation& job, RowChunk& chunk, RowSummary& row) {
  using V = RowChunk::V;
  const bool as_second = job.as_second();
  const V inverse(row.inverse);
  V sum(0);
  for (Index k = 0; k < chunk.size; k += lane_count<V>) {
    const V share = load<V>(chunk.at + k) * inverse;
    accumulate(sum, F::Paired::row_term(share));
    store(factor_of<F>(share, as_second, job.pass.parameter), chunk.at + k);
  }
  row.row_sum += RowChunk::sum_of(sum);
}

/// What preparing rows needs of their formula.
struct FactorLayout {
  void (*to_factors)(const Preparation&, RowChunk&, RowSummary&);
  Index strip, centred_strip;
};

/// Where a row's factors start, in strips of `width` rows.
METRIKOS_FN Index start_in_strips(Index row, Index width, Index length) {
  return row / width * width * length + row % width;
}

inline void write_centred(const Preparation& job, const FactorLayout& layout, Range rows) {
  using V = HalfWide<double>;
  const Panels panels = job.panels;
  const Index length = panels.length;
  const Index count = job.of_b ? length : ceil_div(length, lane_count<V>);
  const Index from_step = job.of_b ? layout.strip : lane_count<V>;
  const Index to_step = job.of_b ? layout.centred_strip : lane_count<V>;
  for (Index row = rows.begin; row < rows.end; row += job.of_b ? lane_count<V> : 1) {
    const Index in_rows = row * PanelLoops::pitch_of(length);
    const double* const from = panels.factors + (job.of_b ? start_in_strips(row, from_step, length) : in_rows);
    float* const to = panels.centred.factors + (job.of_b ? start_in_strips(row, to_step, length) : in_rows);
    const V centre = job.of_b ? load<V>(panels.centred.centres + row) : V(panels.centred.centres[row]);
    for (Index k = 0; k < count; ++k) {
      const V x = load<V>(from + k * from_step) - centre;
      const V kept = if_less(magnitude(x), V(largest_centred), x, V(0));
      store(to_single(if_less(magnitude(x), V(least_centred), V(0), kept)), to + k * to_step);
    }
  }
}

/// A chunk of every row is written before the next of any, so that the strip's cache lines are written whole.
inline void prepare_group(const Preparation& job, const FactorLayout& layout, Index first) {
  using V = RowChunk::V;
  const Panels panels = job.panels;
  const Index length = panels.length, last = panels.rows - 1;
  const Index count = job.of_b ? PanelLoops::group : lesser(PanelLoops::group, panels.rows - first);
  const Index distinct = std::clamp<Index>(panels.rows - first, 1, count);
  RowSummary summaries[PanelLoops::group];
  for (Index r = 0; r < distinct; ++r) summaries[r].find_scale(job, lesser(first + r, last));
  RowChunk chunk;
  for (Index done = 0; done < length; done += chunk.most) {
    for (Index r = 0; r < count; ++r) {
      if (r < distinct) {
        chunk.read_weights(job, lesser(first + r, last), done, summaries[r].peak);
        layout.to_factors(job, chunk, summaries[r]);
        if (job.is_single) summaries[r].add_factors(chunk);
      }
      const Index size = chunk.size, strip = layout.strip;
      if (job.of_b) {
        double* const to = panels.factors + start_in_strips(first + r, strip, length) + done * strip;
        for (Index k = 0; k < size; ++k) to[k * strip] = chunk.at[k];
      } else {
        double* const to = panels.factors + (first + r) * PanelLoops::pitch_of(length) + done;
        for (Index k = 0; k < size; k += lane_count<V>) store(load<V>(chunk.at + k), to + k);
      }
    }
  }
  for (Index r = 0; r < count; ++r) {
    const RowSummary& summary = summaries[lesser(r, distinct - 1)];
    panels.row_sums[first + r] = summary.in_range ? summary.row_sum.value() : not_a_number;
    if (job.is_single) summary.centre(length, first + r, panels.centred);
  }
  if (job.is_single) write_centred(job, layout, {first, first + count});
}
