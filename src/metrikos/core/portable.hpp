// What code shared by the host and the device needs, without Kokkos.
#pragma once

#include <cstdint>
#include <limits>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define METRIKOS_HOST_DEVICE __attribute__((host)) __attribute__((device))
#else
#define METRIKOS_HOST_DEVICE
#endif

/// A small function of a hot loop. Inlining those would take half of the dev preset's time.
#ifdef METRIKOS_DEV
#define METRIKOS_FN METRIKOS_HOST_DEVICE inline
#else
#define METRIKOS_FN METRIKOS_HOST_DEVICE inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define METRIKOS_DEVICE_CODE 1
#else
#define METRIKOS_DEVICE_CODE 0
#endif

#if METRIKOS_DEVICE_CODE || defined(__clang__)
#define METRIKOS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define METRIKOS_UNROLL
#else
#define METRIKOS_UNROLL _Pragma("GCC unroll 16")
#endif

// A host runs the device's kernels only to check them, and unrolling them there would take long to compile.
#if METRIKOS_DEVICE_CODE
#define METRIKOS_DEVICE_UNROLL METRIKOS_UNROLL
#define METRIKOS_NO_UNROLL _Pragma("unroll 1")
#else
#define METRIKOS_DEVICE_UNROLL
#define METRIKOS_NO_UNROLL
#endif

namespace metrikos {

using Index = std::int64_t;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double ln2 = 0.693147180559945309417;

template <class T>
METRIKOS_FN constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
METRIKOS_FN constexpr T greater(T a, T b) {
  return a > b ? a : b;
}

METRIKOS_FN constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }

template <class To, class From>
METRIKOS_FN To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  Index begin = 0, end = 0;
  METRIKOS_FN constexpr Index size() const { return end - begin; }
};

}  // namespace metrikos
