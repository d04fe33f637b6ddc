// KL over a block whose p and q are close, but for a scale. Included in the namespace of each lane type, after
// block-inl.hpp.

namespace kl_blocks = distributions::kl_blocks;

/// For sum_runs(), with the scale of q as the parameter. The second of the Sums is that of the differences, and
/// `extra` that of their magnitudes.
template <class Real>
struct CloseKl : KlFormula {
  /// In f64 the plain terms have digits to spare, and take start() and end(). In f32 add() sums their gaps.
  static constexpr bool is_mean_log = sizeof(Real) == 8;

  template <class S, class V>
  METRIKOS_FN static void add_pair(S& s, V p, V least_q, V difference) {
    accumulate(s.p, p);
    accumulate(s.q, difference);
    accumulate(s.extra, magnitude(difference));
    keep_least(s.least, p);
    keep_least(s.guard, support_margin(p, least_q));
  }

  template <class S, class V>
  METRIKOS_FN static Reduced<V> start(S& s, V p, V q, V scale) {
    const V scaled = q * scale;
    add_pair(s, p, lesser(q, scaled), p - scaled);
    return reduce_ratio(at_least_tiny(p), scaled);
  }
  template <class S, class V>
  METRIKOS_FN static void end(S& s, V p, const Reduced<V>& log) {
    accumulate(s.term, p, mul_add(log.z, log2_ratio_series(log.z * log.z), log.exponent));
  }

  /// The series of gap_of(), with no branch. The power of two moves q before it is scaled, so that the
  /// differences are rounded only once.
  template <class S, class V>
  METRIKOS_FN static void add(S& s, V p, V q, V scale) {
    const V scaled = q * scale, top = at_least_tiny(p), minus_scale = V(0) - scale;
    add_pair(s, p, lesser(q, scaled), fused(q, minus_scale, p));
    const Aligned<V> near = align(top, scaled);
    const V minus_q = from_bits<V>(to_bits(q) + (to_bits(near.minus_q) - to_bits(scaled)));
    // Formed so, |z| is at most 1 even for a q that is zero or subnormal, whose term is then below the floor.
    const V above = fused(minus_q, scale, top), z = quotient(above, fused(minus_q, minus_scale, top));
    const V square = z * z;
    const V move = fused(p * near.exponent, V(static_cast<Real>(ln2)), (q + minus_q) * scale);
    accumulate(s.term, mul_add(z, mul_add(p * square, log_ratio_series(square), above), move));
  }
};

template <class V>
METRIKOS_FN double wide_sum_of_lanes(V x) {
  Narrow<double> wide(0);
  accumulate_wide(wide, x);
  return sum_of_lanes(wide);
}

/// The scale that brings q beside p, if the block's first weights are close enough for CloseKl to pay.
template <class Real>
std::optional<Real> close_scale(const Pass& pass, const Segment& input) {
  using V = Narrow<Real>;
  constexpr Index sample_size = 256 / sizeof(Real), farthest = 1024;
  // Beyond this scale, a moved q could leave the normal range.
  constexpr double largest_scale = sizeof(Real) == 4 ? 0x1p24 : 0x1p100;
  for (Index first = 0; first < lesser(input.size, farthest); first += sample_size) {
    const Segment sample = input.part(first, sample_size);
    BlockReader<Real> reader(pass, sample, 2, true);
    Index count = 0;
    const Strip<Real> strip = reader.read(0, count);
    V sum_p(0), sum_q(0), sum_apart(0);
    for (Index i = 0; i < count; i += lane_count<V>) {
      accumulate(sum_p, load<V>(strip.p + i));
      accumulate(sum_q, load<V>(strip.q + i));
    }
    const double p = wide_sum_of_lanes(sum_p), q = wide_sum_of_lanes(sum_q);
    if (p == 0 && q == 0) continue;
    if (!(p < q * largest_scale && q < p * largest_scale)) break;
    const auto scale = static_cast<Real>(p / q);
    for (Index i = 0; i < count; i += lane_count<V>)
      accumulate(sum_apart, magnitude(load<V>(strip.p + i) - load<V>(strip.q + i) * V(scale)));
    const double distance = wide_sum_of_lanes(sum_apart) / p;
    // Unrelated uniform weights have a distance of 2/3. In f32 their plain terms suffice only at like scales.
    const double reach = sizeof(Real) == 8 ? 0.25 : p < 8 * q && q < 8 * p ? 0.5 : 1;
    if (!(distance < reach)) break;
    return std::fabs(p - q) <= q * distance / 2 ? 1 : scale;  // the sample cannot tell these apart
  }
  return std::nullopt;
}

/// Gives nothing if the block is not close after all.
template <class Real>
std::optional<distributions::PassSums> close_block(const Pass& pass, const Segment& input) {
  const std::optional<Real> scale = close_scale<Real>(pass, input);
  if (!scale) return std::nullopt;
  BlockReader<Real> reader(pass, input, 2, true);
  const scalar::Sums<double> s = rounded_sums(sum_runs<CloseKl<Real>>(reader, input.size, *scale));
  const kl_blocks::Close close =
      sizeof(Real) == 8 ? kl_blocks::close_of_terms(s.p, s.q, s.extra, s.term)
                        : kl_blocks::Close{s.p, s.q, s.extra, s.term, steady_units * std::fabs(s.term)};
  if (!close.is_valid() || !(s.guard >= 0)) return std::nullopt;
  distributions::PassSums sums =
      close.sums(distributions::limits_of(pass.f32_lanes, false, 0).unit, s.least, s.guard);
  kl_blocks::unscale(sums, *scale);
  return sums;
}
