// What a kernel shaped for a GPU may ask of its team and its warp.
//
// A kernel assumes neither size. A team is up to 256 threads on a GPU, in warps of 32 or 64. On a host it is
// one thread, and in the device tests 32, 64 or 256. So loops step by team.size() or team.lanes().
#pragma once

#include "metrikos/core/caller.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos::simt {

struct TeamShape {
  int threads, lanes;
  int warps() const { return threads / lanes; }
};

constexpr int largest_team = 256;

/// The scratch that a team can have on every back end.
constexpr std::size_t most_scratch = 39 << 10;

/// What `team.scratch<T>(count)` takes from the team's scratch.
template <class T>
METRIKOS_FN constexpr std::size_t scratch_bytes(Index count) {
  return (count * sizeof(T) + 15) / 16 * 16;
}

}  // namespace metrikos::simt

// The back end defines Team, team_shape(), the atomics and the launches.
#ifdef METRIKOS_TEST_LAUNCHER
#include "device/launcher.hpp"
#else
#include "metrikos/core/kokkos_launcher.hpp"
#endif

namespace metrikos::simt {

METRIKOS_FN int count_bits(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

METRIKOS_FN int count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// The position of the lowest set bit. There must be one.
METRIKOS_FN int lowest_bit(LaneMask mask) {
#ifdef __CUDA_ARCH__
  return __ffs(mask) - 1;
#else
  return __builtin_ctzll(mask);
#endif
}

/// How many lanes of `mask` are below this thread's.
METRIKOS_FN int count_below(const Team& team, LaneMask mask) {
  return count_bits(mask & ((LaneMask{1} << team.lane()) - 1));
}

/// Called by the whole warp. Every lane gets `merge(a, b)` over all lanes' values; `merge` must commute.
template <class T, class Merge>
METRIKOS_FN T warp_reduce(const Team& team, T value, const Merge& merge) {
  METRIKOS_UNROLL
  for (int gap = 32; gap > 0; gap /= 2) {
    if (gap < team.lanes()) value = merge(value, team.shuffle(value, team.lane() ^ gap));
  }
  return value;
}

/// Called by the whole team. Thread 0 gets the result. `partials` is scratch for one T for each warp.
template <class T, class Merge>
METRIKOS_FN T team_reduce(const Team& team, T value, T* partials, const Merge& merge) {
  value = warp_reduce(team, value, merge);
  if (team.lane() == 0) partials[team.warp()] = value;
  team.barrier();
  for (int warp = 1; team.rank() == 0 && warp < team.warps(); ++warp) value = merge(value, partials[warp]);
  return value;
}

}  // namespace metrikos::simt
