// The lane type of a GPU thread and of the scalar CPU path: a plain float or double.
// vector_lanes-inl.hpp gives the same operations on Highway vectors.
#pragma once

#include <cmath>
#include <type_traits>

#include "metrikos/core/element.hpp"

namespace metrikos::scalar {

template <class T>
using Wide = T;
template <class T>
using HalfWide = T;
template <class T>
using Narrow = T;
template <class V>
using Bits = std::conditional_t<sizeof(V) == 4, std::uint32_t, std::uint64_t>;
template <class V>
constexpr bool is_single = sizeof(V) == 4;
template <class V>
constexpr Index lane_count = 1;
constexpr bool has_table_lookup = false;

/// On a CPU without the instruction, std::fma would be a slow library call.
template <class V>
METRIKOS_FN V mul_add(V a, V b, V c) {
  return METRIKOS_DEVICE_CODE ? std::fma(a, b, c) : a * b + c;
}

/// With one rounding everywhere, whatever that costs.
template <class V>
METRIKOS_FN V fused(V a, V b, V c) {
  return std::fma(a, b, c);
}

template <class V>
METRIKOS_FN V mul_sub(V a, V b, V c) {
  return mul_add(a, b, -c);
}

/// a/b to one unit in the last place, from an estimate of 1/b that has a third of the digits.
template <class V>
METRIKOS_FN V refined_quotient(V a, V b, V estimate) {
  const V error = fused(-b, estimate, V(1)), inverse = fused(estimate, fused(error, error, error), estimate);
  const V first = a * inverse;
  return fused(fused(-b, first, a), inverse, first);
}

/// a/b, where b and 1/b are normal numbers. CUDA's own division calls a slow routine for a numerator that is
/// zero or tiny, as that of a logarithm is for equal weights, a power of two or a zero.
template <class V>
METRIKOS_FN V quotient(V a, V b) {
#ifdef __CUDA_ARCH__
  V estimate;
  if constexpr (is_single<V>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(b));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(b));
  }
  return refined_quotient(a, b, estimate);
#else
  return a / b;
#endif
}

template <class V>
METRIKOS_FN V root(V x) {
  return std::sqrt(x);
}

template <class V>
METRIKOS_FN V magnitude(V x) {
  return std::fabs(x);
}

template <class V>
METRIKOS_FN V if_less(V a, V b, V then, V otherwise) {
  return a < b ? then : otherwise;
}

template <class V>
METRIKOS_FN V if_unordered(V a, V b, V then, V otherwise) {
  return std::isnan(a) || std::isnan(b) ? then : otherwise;
}

template <class V>
METRIKOS_FN V at_least(V low, V x) {
  return x < low ? low : x;
}

template <class V>
METRIKOS_FN bool all_between(V low, V x, V high) {
  return low < x && x < high;
}

template <class V>
METRIKOS_FN bool all_are(V value, V x, V y) {
  return x == value && y == value;
}

template <class V>
METRIKOS_FN V copy_of(V x) {
  return x;
}

template <class V>
METRIKOS_FN Bits<V> to_bits(V x) {
  return bit_cast<Bits<V>>(x);
}

template <class V>
METRIKOS_FN V from_bits(Bits<V> bits) {
  return bit_cast<V>(bits);
}

template <int count, class B>
METRIKOS_FN B shift_left(B bits) {
  return bits << count;
}

template <int count, class B>
METRIKOS_FN B shift_right(B bits) {
  return bits >> count;
}

template <class V, class T>
METRIKOS_FN V load(const T* from) {
  return static_cast<V>(*from);
}

template <class V>
METRIKOS_FN void store(V x, V* to) {
  *to = x;
}

template <class V>
METRIKOS_FN void accumulate(V& sum, V x) {
  sum += x;
}

template <class V>
METRIKOS_FN void accumulate(V& sum, V a, V b) {
  sum = mul_add(a, b, sum);
}

template <class V>
METRIKOS_FN void accumulate_wide(double& sum, V x) {
  sum += x;
}

template <class V>
METRIKOS_FN void keep_least(V& least, V x) {
  least = lesser(least, x);
}

METRIKOS_FN float to_single(double x) { return static_cast<float>(x); }

METRIKOS_FN std::uint64_t to_wide_integers(float whole) { return static_cast<std::uint32_t>(whole); }

METRIKOS_FN double sum_of_lanes(double x) { return x; }

template <class V>
METRIKOS_FN double least_of_lanes(V x) {
  return x;
}

// The operations of vector_masks-inl.hpp.

constexpr int vector_registers = 16;

template <class V>
METRIKOS_FN bool is_less(V a, V b) {
  return a < b;
}

template <class V>
METRIKOS_FN bool is_at_most(V a, V b) {
  return a <= b;
}

METRIKOS_FN bool both(bool a, bool b) { return a && b; }

METRIKOS_FN bool but_not(bool a, bool b) { return a && !b; }

METRIKOS_FN void accumulate_chosen(double& sum, bool chosen, double a, double b) { sum += chosen ? a * b : 0; }

METRIKOS_FN int count_chosen(bool chosen) { return chosen ? 1 : 0; }

METRIKOS_FN unsigned chosen_bits(bool chosen) { return chosen ? 1 : 0; }

template <class V>
METRIKOS_FN void store_chosen(V x, bool /*chosen*/, V* to) {
  *to = x;
}

template <class V>
METRIKOS_FN void count_if_less(Bits<V>& count, V a, V b) {
  count += a < b ? 1 : 0;
}

METRIKOS_FN Index total_of(std::uint64_t count) { return static_cast<Index>(count); }

template <class B>
METRIKOS_FN B shift_right_by(B bits, int count) {
  return bits >> count;
}

// clang-format off
#include "metrikos/numerics/polynomials-inl.hpp"
#include "metrikos/numerics/logarithm-inl.hpp"
// clang-format on

}  // namespace metrikos::scalar
