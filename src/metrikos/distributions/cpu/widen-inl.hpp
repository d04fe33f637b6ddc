// Converts weights that the lanes cannot load in place into a few kilobytes of floats, which stay in the L1
// cache. Included in the namespace of each lane type.

using distributions::Segment;
using distributions::Source;

/// How far ahead of the loads to prefetch. The hardware alone falls behind a loop this full of arithmetic.
constexpr Index prefetch_bytes = 4096;

template <class T>
METRIKOS_FN void prefetch_ahead(const T* from, Index count, Index ahead = prefetch_bytes) {
  METRIKOS_UNROLL
  for (Index line = 0; line < count * Index{sizeof(T)}; line += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(from) + ahead + line);
}

template <class V, class Real>
METRIKOS_FN V load_ahead(const Real* from, Index ahead = prefetch_bytes) {
  if constexpr (lane_count<V> != 1) prefetch_ahead(from, lane_count<V>, ahead);
  return load<V>(from);
}

/// Rows of weights, `pitch` apart.
template <class Real>
struct Strip {
  const Real *p, *q;
  Index pitch = 0;
  Index ahead = 0;  ///< the bytes from a row to what should be prefetched
};

/// AVX2 cannot convert 64-bit integers. But one from 0 up to 2^52, placed in the mantissa of 2^52, adds itself
/// to that. Returns false, and writes nothing, if any is outside that range.
template <class V, class T>
METRIKOS_FN bool convert_small_counts(const T* from, double* to) {
  const V power(0x1p52);
  const Bits<V> counts = load<Bits<V>>(reinterpret_cast<const std::uint64_t*>(from));
  const V high = from_bits<V>(shift_right<52>(counts) | to_bits(power));
  if (!all_are(power, high, high)) return false;
  store(from_bits<V>(counts | to_bits(power)) - power, to);
  return true;
}

template <class V, class T, class Real>
METRIKOS_FN void convert_pack(const T* __restrict from, Index ahead, Real* __restrict to) {
  if constexpr (is_single_type(element_type_of<T>)) {
    store(load_ahead<V>(from, ahead), to);
  } else {
    if constexpr (lane_count<V> != 1) prefetch_ahead(from, lane_count<V>, ahead);
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      if (convert_small_counts<V>(from, to)) return;
    }
    for (Index k = 0; k < lane_count<V>; ++k) to[k] = static_cast<Real>(from[k]);
  }
}

template <class Real, class T>
__attribute__((noinline)) void convert(const T* __restrict from, Index step, Index count, Real* __restrict to) {
  using V = HalfWide<Real>;
  Index i = 0;
  for (; step == 1 && i + lane_count<V> <= count; i += lane_count<V>)
    convert_pack<V>(from + i, prefetch_bytes, to + i);
  for (; i < count; ++i) to[i] = static_cast<Real>(from[i * step]);
}

/// The source's first `count` elements. Real is float only for a source of single precision.
template <class Real>
__attribute__((noinline)) void widen(const Source& source, Index count, Real* to) {
  with_elements(source.type, source.data, [&](const auto* data) {
    using T = std::decay_t<decltype(*data)>;
    if constexpr (sizeof(Real) == 8 || is_single_type(element_type_of<T>))
      convert(data + source.origin, source.step, count, to);
  });
}

/// `count` cells of the table, from the flat index `first`.
template <class Real>
__attribute__((noinline)) void write_cells(const distributions::ProductOfMarginals& table, Index first,
                                           Index count, Real* to) {
  for (Index row = first / table.width, column = first % table.width; count > 0; ++row, column = 0) {
    const Index in_row = lesser(count, table.width - column);
    constexpr Index pack = lane_count<Narrow<Real>>;
    Index i = 0;
    if constexpr (sizeof(Real) == 8) {
      const Narrow<double> row_sum(table.rows[row]), least(table.least_cell);
      for (; i + pack <= in_row; i += pack)
        store(greater(row_sum * load<Narrow<double>>(table.columns + column + i), least), to + i);
    }
    for (; i < in_row; ++i) to[i] = static_cast<Real>(table.cell(row, column + i));
    to += in_row;
    count -= in_row;
  }
}

/// Where either weight is NaN, both become `zero_weight`. It takes whole vectors.
template <class Real>
void omit_nans(Real* __restrict p, Real* __restrict q, Index count, Real zero_weight) {
  using V = Narrow<Real>;
  const V none(zero_weight);
  for (Index i = 0; i < count; i += lane_count<V>) {
    const V x = load<V>(p + i), y = load<V>(q + i);
    store(if_unordered(x, y, none, x), p + i);
    store(if_unordered(x, y, none, y), q + i);
  }
}

/// Turns `rows` packs of logarithms into packed weights. It may work in place.
inline __attribute__((noinline)) void to_weights(const double* from, Index pitch, Index ahead, Index rows,
                                                 const double* peaks, bool is_divisor, double* to) {
  using V = Wide<double>;
  const V peak = load<V>(peaks);
  for (Index row = 0; row < rows; ++row)
    store(weight_of(load_ahead<V>(from + row * pitch, ahead), peak, is_divisor), to + row * lane_count<V>);
}
