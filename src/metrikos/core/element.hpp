// The types that an input's numbers may be stored as.
#pragma once

#include <type_traits>

#include "metrikos/core/portable.hpp"

namespace metrikos {

/// The bits of an IEEE 754 float of 16 bits.
struct Float16 {
  std::uint16_t bits;

  METRIKOS_FN explicit operator float() const {
    const std::uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 0
                           ? static_cast<float>(fraction) * 0x1p-24F
                           : bit_cast<float>((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
    return bits >> 15 != 0 ? -size : size;
  }
  METRIKOS_FN explicit operator double() const { return static_cast<float>(*this); }
};

/// The upper half of a float's bits.
struct BFloat16 {
  std::uint16_t bits;

  METRIKOS_FN explicit operator float() const { return bit_cast<float>(std::uint32_t{bits} << 16); }
  METRIKOS_FN explicit operator double() const { return static_cast<float>(*this); }
};

/// A byte that is true unless it is zero. Other libraries store more than 0 and 1 in theirs.
struct Boolean {
  std::uint8_t byte;

  METRIKOS_FN explicit operator float() const { return byte != 0 ? 1 : 0; }
  METRIKOS_FN explicit operator double() const { return byte != 0 ? 1 : 0; }
};

// clang-format off
#define METRIKOS_ELEMENT_TYPES(ROW)                                                                \
  ROW(boolean, Boolean)                                                                            \
  ROW(i8, std::int8_t) ROW(i16, std::int16_t) ROW(i32, std::int32_t) ROW(i64, std::int64_t)        \
  ROW(u8, std::uint8_t) ROW(u16, std::uint16_t) ROW(u32, std::uint32_t) ROW(u64, std::uint64_t)    \
  ROW(f16, Float16) ROW(bf16, BFloat16) ROW(f32, float) ROW(f64, double)
// clang-format on

#define METRIKOS_ROW(id, T) id,
enum class ElementType { METRIKOS_ELEMENT_TYPES(METRIKOS_ROW) };
#undef METRIKOS_ROW

/// Calls `body` with `data` as a pointer to its type.
template <class Body>
auto with_elements(ElementType type, const void* data, const Body& body) {
  switch (type) {
#define METRIKOS_ROW(id, T) \
  case ElementType::id: return body(static_cast<const T*>(data));
    METRIKOS_ELEMENT_TYPES(METRIKOS_ROW)
#undef METRIKOS_ROW
  }
  __builtin_unreachable();
}

template <class T, class Real, int count>
METRIKOS_FN void load_elements(const T* data, const Index (&at)[count], Real (&to)[count]) {
  T loaded[count];
  METRIKOS_DEVICE_UNROLL
  for (int k = 0; k < count; ++k) loaded[k] = data[at[k]];
  METRIKOS_DEVICE_UNROLL
  for (int k = 0; k < count; ++k) to[k] = static_cast<Real>(loaded[k]);
}

/// Every thread of a launch takes the same branch, so one kernel can serve all types.
template <class Real>
METRIKOS_FN Real load_element(const void* data, ElementType type, Index at) {
  switch (type) {
#define METRIKOS_ROW(id, T) \
  case ElementType::id: return static_cast<Real>(static_cast<const T*>(data)[at]);
    METRIKOS_ELEMENT_TYPES(METRIKOS_ROW)
#undef METRIKOS_ROW
  }
  __builtin_unreachable();
}

/// The same for several elements. No load waits for the conversion of another, so all are in flight at once.
template <class Real, int count>
METRIKOS_FN void load_elements(const void* data, ElementType type, const Index (&at)[count],
                               Real (&to)[count]) {
  switch (type) {
#define METRIKOS_ROW(id, T) \
  case ElementType::id: return load_elements(static_cast<const T*>(data), at, to);
    METRIKOS_ELEMENT_TYPES(METRIKOS_ROW)
#undef METRIKOS_ROW
  }
}

template <class T>
constexpr bool is_element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

template <class T>
constexpr ElementType element_type_of =
    std::is_same_v<T, bool>       ? ElementType::boolean
    : std::is_same_v<T, Float16>  ? ElementType::f16
    : std::is_same_v<T, BFloat16> ? ElementType::bf16
    : std::is_floating_point_v<T>
        ? (sizeof(T) == 4 ? ElementType::f32 : ElementType::f64)
        : static_cast<ElementType>(static_cast<int>(std::is_signed_v<T> ? ElementType::i8 : ElementType::u8) +
                                   (sizeof(T) == 8 ? 3 : sizeof(T) / 2));

inline Index bytes_of(ElementType type) {
  return with_elements(type, nullptr, [](const auto* elements) { return Index{sizeof *elements}; });
}

/// Whether it is a float of at most 32 bits. Inputs that all are have their arithmetic in f32.
METRIKOS_FN constexpr bool is_single_type(ElementType type) {
  return type == ElementType::f16 || type == ElementType::bf16 || type == ElementType::f32;
}

}  // namespace metrikos
