// Logarithms and powers of two, good to a few units in the last place, over any lane type.
// Included once in the namespace of each lane type.

template <class V>
constexpr int mantissa_bits = is_single<V> ? 23 : 52;

/// The constant for the lanes' precision.
template <class V>
METRIKOS_FN V by_precision(float f32, double f64) {
  if constexpr (is_single<V>) {
    return V(f32);
  } else {
    return V(f64);
  }
}

template <class V>
METRIKOS_FN Bits<V> bits_by_precision(std::uint32_t f32, std::uint64_t f64) {
  if constexpr (is_single<V>) {
    return Bits<V>(f32);
  } else {
    return Bits<V>(f64);
  }
}

/// The field above the mantissa, less a bias, as a number. The field is placed in the low bits of 2^23 or
/// 2^52, since AVX2 cannot convert 64-bit integers.
template <class V>
METRIKOS_FN V exponent_field(Bits<V> bits, float bias_f32, double bias_f64) {
  const Bits<V> placed = shift_right<mantissa_bits<V>>(bits) | to_bits(by_precision<V>(0x1p23F, 0x1p52));
  return from_bits<V>(placed) - by_precision<V>(0x1p23F + bias_f32, 0x1p52 + bias_f64);
}

/// A number as 2^exponent (1 + z)/(1 - z), whose logarithm is an odd series in z.
template <class V>
struct Reduced {
  V exponent, z;
};

/// |z| <= 0.172 for a normal x below a quarter of the largest number; finite for zero and subnormals.
template <class V>
METRIKOS_FN Reduced<V> reduce(V x) {
  if constexpr (is_single<V> && lane_count<V> != 1) {
    // Integers of 32 bits convert at once, and this form leaves the multipliers to the series.
    const Bits<V> rounded = to_bits(x) - Bits<V>(0x3f3504f3);  // sqrt(1/2)
    const V mantissa = from_bits<V>(to_bits(x) - (rounded & Bits<V>(0xff800000)));
    return {signed_exponent(rounded), quotient(mantissa - V(1), mantissa + V(1))};
  } else {
    // The addition carries into the exponent from sqrt(2) up, and adds one more so that zero has a power too.
    const Bits<V> rounded = to_bits(x) + bits_by_precision<V>(0x00cafb0d, 0x00195f619980c433);
    const V twice_power = from_bits<V>(rounded & bits_by_precision<V>(0x7f800000, 0x7ff0000000000000));
    return {exponent_field<V>(rounded, 128, 1024),
            quotient(mul_sub(x, V(2), twice_power), mul_add(x, V(2), twice_power))};
  }
}

template <class V>
METRIKOS_FN V log2_by_division(V x) {
  const Reduced<V> r = reduce(x);
  return mul_add(r.z, log2_series(r.z * r.z), r.exponent);
}

/// Bounds the absolute error of log2_unchecked() and short_log2() in f64, beyond rounding. In f32 it is below
/// one rounding of 1.
constexpr double log2_error = 2e-13;

/// Finishes a logarithm with a shorter series, which is accurate enough for a long sum: see log2_error.
template <class V>
METRIKOS_FN V short_log2(const Reduced<V>& r) {
  return mul_add(r.z, short_log2_series(r.z * r.z), r.exponent);
}

/// A logarithm in two halves, so that a long loop can start one while it ends another. AVX-512 has
/// tables in registers in place of the division, and then gives NaN for a negative x.
template <class V>
METRIKOS_FN Reduced<V> start_log2(V x) {
  if constexpr (has_table_lookup) {
    V r, known;
    if constexpr (is_single<V>) {
      split_by_table(x, float_table, r, known);
    } else {
      split_by_table(x, double_table, r, known);
    }
    return {known, r};
  } else {
    return reduce(x);
  }
}

template <class V>
METRIKOS_FN V end_log2(const Reduced<V>& r) {
  if constexpr (has_table_lookup) {
    return mul_add(r.z, log2p1_series(r.z), r.exponent);
  } else {
    return mul_add(r.z, rough_log2_series(r.z * r.z), r.exponent);
  }
}

/// The same with one more term, for short sums, which should be right to the last digits.
template <class V>
METRIKOS_FN V end_log2_in_full(const Reduced<V>& r) {
  if constexpr (has_table_lookup) {
    return end_log2(r);
  } else {
    return mul_add(r.z, log2_series(r.z * r.z), r.exponent);
  }
}

/// log2(x) on the domain of reduce(), and finite for zero and subnormals so that x log2(x) vanishes.
template <class V>
METRIKOS_FN V log2_unchecked(V x) {
  return end_log2_in_full(start_log2(x));
}

/// q times the power of two that brings it beside p.
template <class V>
struct Aligned {
  V exponent, minus_q;
};

/// Afterwards |p - q| <= 0.2 (p + q). p must be normal and well inside the range. The result is finite, though
/// wrong, when q is zero or subnormal.
template <class V>
METRIKOS_FN Aligned<V> align(V p, V q) {
  // The difference of the bit patterns is log2(p/q) to within 0.09; rounded, it is the power of two that
  // brings q beside p. It is biased by the sign bit, which leaves the scaled q negated.
  const Bits<V> gap = to_bits(p) - to_bits(q) + bits_by_precision<V>(0x80400000, 0x8008000000000000);
  return {exponent_field<V>(gap, 256, 2048),
          from_bits<V>(to_bits(q) + (gap & bits_by_precision<V>(0xff800000, 0xfff0000000000000)))};
}

template <class V>
METRIKOS_FN Reduced<V> reduce_ratio(V p, V q) {
  const Aligned<V> near = align(p, q);
  return {copy_of(near.exponent), quotient(p + near.minus_q, p - near.minus_q)};
}

/// log2(p/q) with one division and no overflow, to full relative accuracy when p is near q, on the domain of
/// align().
template <class V>
METRIKOS_FN V log2_ratio(V p, V q) {
  const Reduced<V> r = reduce_ratio(p, q);
  return mul_add(r.z, log2_ratio_series(r.z * r.z), r.exponent);
}

/// The largest power of two that is at most a normal x. It is zero for a subnormal one.
template <class V>
METRIKOS_FN V power_of_two_below(V x) {
  return from_bits<V>(to_bits(x) & bits_by_precision<V>(0x7f800000, 0x7ff0000000000000));
}

/// 2^y as power (1 + excess), from which 2^y - 1 also follows without cancellation.
template <class V>
struct Exponential {
  V power, excess;
  METRIKOS_FN V value() const { return mul_add(power, excess, power); }
  METRIKOS_FN V minus_one() const { return mul_add(power, excess, power - V(1)); }
};

/// Bounds the relative error of a rough exp2_unchecked() in f64.
constexpr double exp2_error = 2e-10;

/// For results in the normal range; in f64 it is zero at -1023. `rough` allows a relative error of exp2_error.
template <bool rough = false, class V>
METRIKOS_FN Exponential<V> exp2_unchecked(V y) {
  const V rounder = by_precision<V>(0x1.8p23F + 127, 0x1.8p52 + 1023);
  const V rounded = y + rounder;  // the biased exponent is now in the low bits
  const V fraction = y - (rounded - rounder);
  return {from_bits<V>(shift_left<mantissa_bits<V>>(to_bits(rounded))),
          fraction * (rough ? short_exp2m1_series(fraction) : exp2m1_series(fraction))};
}

/// e^x, which is `small` below e^-700 in f64 or e^-85 in f32, and infinite above their reciprocals.
template <class V>
METRIKOS_FN V exponential(V x, V small) {
  const V limit = by_precision<V>(85, 700);
  const V inside = exp2_unchecked(x * by_precision<V>(0x1.715476p0F, 0x1.71547652b82fep0)).value();
  return if_less(x, V(0) - limit, small, if_less(limit, x, by_precision<V>(infinity, infinity), inside));
}

/// The logarithm of x 2^-scale for a normal x, in base 2, in base 10 or (base 0) natural.
template <int base, class V>
METRIKOS_FN V logarithm_of_normal(V x, V scale) {
  // The mantissa 1 + f runs from sqrt(1/2) to sqrt(2).
  const Bits<V> rounded = to_bits(x) + bits_by_precision<V>(0x004afb0d, 0x00095f619980c433);
  const V mantissa = from_bits<V>((rounded & bits_by_precision<V>(0x007fffff, 0x000fffffffffffff)) +
                                  bits_by_precision<V>(0x3f3504f3, 0x3fe6a09e667f3bcd));
  const V exponent = exponent_field<V>(rounded, 127, 1023) - scale;
  // The series starts with 2z = f - z f. As f is exact, the rounding of z touches only the smaller part.
  const V f = mantissa - V(1), z = f / (mantissa + V(1)), rest = mul_sub(z * z, log_series(z * z), f);
  if constexpr (base == 2) {
    return mul_add(mul_add(z, rest, f), by_precision<V>(0x1.715476p0F, 0x1.71547652b82fep0), exponent);
  } else {
    // The high part of log(2) has trailing zeros, so its product with the exponent is exact.
    const V low = exponent * by_precision<V>(0x1.7f7d1cp-20F, 0x1.ef35793c7673p-45);
    const V y = mul_add(exponent, by_precision<V>(0x1.62e4p-1F, 0x1.62e42fefa38p-1), f + mul_add(z, rest, low));
    return base == 10 ? y * by_precision<V>(0x1.bcb7b2p-2F, 0x1.bcb7b1526e50ep-2) : y;
  }
}

/// The logarithm of any number, as libm defines it.
template <int base, class V>
METRIKOS_FN V logarithm(V x) {
  const V small = by_precision<V>(0x1p-126F, 0x1p-1022), inf = by_precision<V>(infinity, infinity);
  if (all_between(small, x, inf)) return logarithm_of_normal<base>(x, V(0));
  const V y = logarithm_of_normal<base>(if_less(x, small, x * V(0x1p64F), x), if_less(x, small, V(64), V(0)));
  const V nan = by_precision<V>(not_a_number, not_a_number);
  return if_less(x, inf, if_less(V(0), x, y, if_less(x, V(0), nan, V(0) - inf)), x);
}
