#pragma once

#include "metrikos/core/portable.hpp"

namespace metrikos {

/// Counter-based random numbers (SplitMix64): draw `i` depends on the seed, the stream and `i` alone, so
/// generated data is the same however it is split.
class Random {
 public:
  METRIKOS_FN explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : key_(mix(mix(seed) + stream)) {}

  METRIKOS_FN std::uint64_t bits(Index i) const { return mix(key_ + step * static_cast<std::uint64_t>(i)); }

  /// Strictly between 0 and 1.
  METRIKOS_FN double uniform(Index i) const { return (static_cast<double>(bits(i) >> 12) + 0.5) * 0x1p-52; }

  /// From 0 to count - 1.
  METRIKOS_FN Index below(Index i, Index count) const { return static_cast<Index>(bits(i) % count); }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  METRIKOS_FN static std::uint64_t mix(std::uint64_t x) {
    x += step;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t key_;
};

}  // namespace metrikos
