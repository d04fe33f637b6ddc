// The elements of a steady pass. Included in the namespace of each lane type.
//
// A steady pass knows roughly what each input sums to, from the pass before. It scales both to the same sum,
// and gives a formula each pair of weights with their difference to full relative accuracy. The formula's terms
// then need not cancel. What is left of the mismatch shows in the sum of the differences.

/// What earlier passes have found: the sums of the weights, and for logarithms the largest of each input. A
/// logarithm's weight is e^(x - peak).
template <class V>
struct Anchor {
  V p, q, peak_p, peak_q;
};

template <class V>
struct Gap {
  V gap;  ///< p log(p/q) - p + q, which is never negative
  V log;  ///< log(p/q)
};

/// A frame scales every weight that is not zero to above this.
template <class V>
METRIKOS_FN V at_least_normal(V x) {
  return greater(x, by_precision<V>(0x1p-124F, 0x1p-1000));
}

/// log((1 + z)/(1 - z)) - 2z.
template <class V>
METRIKOS_FN V log_past_first_term(V z) {
  const V square = z * z;
  return z * square * log_ratio_series(square);
}

/// `difference` is p - q, before they were rounded. With z = (p - q)/(p + q), the gap is
/// z (p - q) + 2p (z^3/3 + z^5/5 + ...), in which nothing cancels. A q that is far from p is first moved beside
/// it by a power of two. Lanes that need no move get the same bits on either path.
template <class V>
METRIKOS_FN Gap<V> gap_of(V p, V q, V difference) {
  const V both = at_least_normal(p + q), reach = both * V(0.14);  // up to here align() would move nothing
  if (all_between(V(0) - reach, difference, reach)) {
    const V z = quotient(difference, both), rest = log_past_first_term(z);
    return {mul_add(z, difference, p * rest), (z + z) + rest};
  }
  const V top = at_least_normal(p), bottom = at_least_normal(q);
  const Aligned<V> near = align(top, bottom);
  const V moves = magnitude(near.exponent);
  const V dropped = if_less(moves, V(2.5), difference - (p - q), V(0));
  const V above = if_less(moves, V(0.5), difference, (top + near.minus_q) + dropped);
  const V z = quotient(above, top - near.minus_q), rest = log_past_first_term(z);
  // ln 2 = high + low
  const V high = by_precision<V>(0x1.62e43p-1F, ln2),
          low = by_precision<V>(-0x1.05c61p-29F, 0x1.abc9e3b39803fp-56);
  const V move = fused(p * near.exponent, high, bottom + near.minus_q);
  return {mul_add(z, above, p * rest) + mul_add(mul_add(p, low, dropped * high), near.exponent, move),
          mul_add(near.exponent, high, (z + z) + rest)};
}

/// log2(p/q) to about one rounding, and exact for a power of two.
template <class V>
METRIKOS_FN V exact_log2_ratio(V p, V q) {
  const Reduced<V> r = reduce_ratio(p, q);
  return mul_add(r.z + r.z, V(1 / ln2), log_past_first_term(r.z) * V(1 / ln2)) + r.exponent;
}

template <class V>
struct WeightPair {
  V p, q, difference;
  V has_p, has_q;  ///< above zero if the weight is, and otherwise zero
  V total;         ///< what q is a share of

  METRIKOS_FN Gap<V> gap() const { return gap_of(p, q, difference); }
  /// log2(total/q), and finite where q is zero.
  METRIKOS_FN V surprisal() const { return exact_log2_ratio(total, at_least_normal(q)); }
};

/// Scales weights to a sum so large that a subnormal one becomes normal, but the product of two still fits.
template <class V>
struct WeightFrame {
  V scale, q_scale, total;

  /// `compares` asks for equal sums. Each input is then multiplied by the mantissa of the other's sum, so that
  /// proportional counts differ by exactly zero. `single` is for f32 lanes.
  METRIKOS_FN static WeightFrame of(const Anchor<V>& sums, bool compares, bool normalize, bool single) {
    const V wanted = V(single ? 0x1p60 : 0x1p500), p = power_of_two_below(sums.p),
            q = power_of_two_below(sums.q);
    const V common = wanted / greater(p, q);
    V scale = normalize ? wanted / p : common, q_scale = normalize ? wanted / q : common;
    if (normalize && compares) {
      scale = scale * (sums.q / q);
      q_scale = q_scale * (sums.p / p);
    }
    const V least = V(single ? 0x1p26 : 0x1p76), most = V(single ? 0x1p124 : 0x1p1020), nan = V(not_a_number);
    scale = if_less(least, lesser(scale, q_scale), if_less(greater(scale, q_scale), most, scale, nan), nan);
    return {scale, q_scale, normalize ? sums.q * q_scale : common};
  }

  METRIKOS_FN WeightPair<V> pair(V x, V y) const {
    const V p = x * scale, q = y * q_scale, minus_q = V(0) - q;
    return {p, q, fused(x, scale, minus_q) - fused(y, q_scale, minus_q), x, y, total};
  }
};

/// A p that underflows can still count in p log q, but only if log q is below deepest_log and log p is above
/// faintest_log. The vector passes leave such a pair to the careful one.
constexpr double deepest_log = -0x1p300, faintest_log = -1460;

/// Here a weight may underflow while its logarithm still counts.
template <class V>
struct LogPair {
  V p, q, difference, has_p, has_q, total;
  V log_q_over_p;
  V bend;       ///< e^u - 1 - u for u = log(q/p), valid for |u| < 1/2
  V log_share;  ///< log(q/total)
  V spoiled;    ///< NaN for such a pair, and otherwise 0

  METRIKOS_FN Gap<V> gap() const {
    const V far = spoiled - mul_add(p, log_q_over_p, difference);
    return {if_less(magnitude(log_q_over_p), V(0.5), p * bend, far), V(0) - log_q_over_p};
  }
  METRIKOS_FN V surprisal() const { return mul_add(log_share, V(-1 / ln2), spoiled); }
};

/// The same for logarithms of weights, in f64 lanes. Normalised weights then underflow only below e^-1000.
template <class V>
struct LogFrame {
  V scale, total, log_total, peak_p, peak_q;
  V shift;                    ///< added to the logarithms of q, to match the sums
  V offset_high, offset_low;  ///< subtracted from y - x

  /// Knuth's two-sum for a - b: `dropped` is the rounding error.
  METRIKOS_FN static V subtract(V a, V b, V& dropped) {
    const V rounded = a - b, part = rounded - a;
    dropped = (a - (rounded - part)) - (b + part);
    return rounded;
  }

  METRIKOS_FN static LogFrame of(const Anchor<V>& sums, bool compares, bool normalize, bool /*single*/) {
    const V shift = normalize && compares ? exact_log2_ratio(sums.p, sums.q) * V(ln2) : V(0);
    const V total = normalize ? sums.q : V(1), nan = V(not_a_number);
    const V largest = greater(sums.p, sums.q), wanted = V(0x1p500) / power_of_two_below(largest);
    const V scale =
        if_less(V(0x1p-400), lesser(sums.p, sums.q), if_less(sums.p + sums.q, V(0x1p400), wanted, nan), nan);
    V low;
    const V high = subtract(sums.peak_q, sums.peak_p, low);
    return {scale, total * scale, exact_log2_ratio(total, V(1)) * V(ln2), sums.peak_p, sums.peak_q, shift,
            high,  low - shift};
  }

  METRIKOS_FN V scaled_weight(V log) const {
    const V root_of_weight = exponential(log * V(0.5), V(0));
    return root_of_weight * scale * root_of_weight;
  }

  METRIKOS_FN LogPair<V> pair(V x, V y) const {
    const V none = V(-infinity), has_p = if_less(none, x, V(1), V(0)), has_q = if_less(none, y, V(1), V(0));
    const V log_p = x - peak_p, log_q = (y - peak_q) + shift, p = scaled_weight(log_p),
            q = scaled_weight(log_q);
    const V is_deep = if_less(log_q, V(deepest_log), if_less(V(faintest_log), log_p, has_q, V(0)), V(0));
    V low;
    const V high = subtract(y, x, low);
    const V u =
        if_less(V(0), has_p * has_q, (high - offset_high) + (low - offset_low), (has_q - has_p) * V(2000));
    const V bend = u * u * exp_series(u);  // e^u - 1 - u
    const V difference = if_less(magnitude(u), V(0.5), V(0) - p * (u + bend), p - q);
    return {p,
            q,
            difference,
            has_p,
            has_q,
            total,
            u,
            bend,
            if_less(none, y, log_q - log_total, V(0)),
            if_less(V(0), is_deep, V(not_a_number), V(0))};
  }
};

/// The weight of a logarithm, for a fast pass. One that underflows stays above zero, and so small that a
/// formula to which it could matter refuses it. With `is_divisor`, one below deepest_log is zero, which
/// takes_log_of_q refuses beside any p.
template <class V>
METRIKOS_FN V weight_of(V x, V peak, bool is_divisor = false) {
  const V log = x - peak, small = if_less(log, V(is_divisor ? deepest_log : -infinity), V(0), V(0x1p-1010));
  return exponential(log, if_less(V(-infinity), x, small, V(0)));
}
