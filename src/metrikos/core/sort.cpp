// A radix sort from the lowest digit up. Each team takes one tile of the keys, and each warp a run of that.
#include "metrikos/core/sort.hpp"

#include "metrikos/core/error.hpp"

namespace metrikos::simt {
namespace radix {

constexpr int digit_bits = 8, digits = 1 << digit_bits, run_length = 256;

struct Pairs {
  std::uint64_t* keys;
  std::uint32_t* values;
};

struct Pass {
  Pairs from, to;
  Index size, tiles;
  int shift;
  unsigned mask;
  unsigned* starts;  ///< for each digit and tile: first the count of such keys, then where they go

  METRIKOS_FN int digit_of(std::uint64_t key) const { return static_cast<int>(key >> shift & mask); }

  METRIKOS_FN Range run_of(const Team& team) const {
    const Index first = (team.index() * team.warps() + team.warp()) * run_length;
    return {first, lesser(size, first + run_length)};
  }

  /// Returns scratch that holds, for each warp, how often each digit occurs in its run.
  METRIKOS_FN unsigned* count_runs(const Team& team) const {
    auto* const counts = team.scratch<unsigned>(team.warps() * digits);
    unsigned* const warp_counts = counts + team.warp() * digits;
    for (int digit = team.lane(); digit < digits; digit += team.lanes()) warp_counts[digit] = 0;
    team.warp_barrier();
    const Range run = run_of(team);
    for (Index i = run.begin + team.lane(); i < run.end; i += team.lanes())
      atomic_add(warp_counts + digit_of(from.keys[i]), 1);
    team.barrier();
    return counts;
  }
};

struct Count : Pass {
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const unsigned* const counts = count_runs(team);
    for (int digit = team.rank(); digit < digits; digit += team.size()) {
      unsigned sum = 0;
      for (int warp = 0; warp < team.warps(); ++warp) sum += counts[warp * digits + digit];
      starts[digit * tiles + team.index()] = sum;
    }
  }
};

struct Scatter : Pass {
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    unsigned* const places = count_runs(team);
    for (int digit = team.rank(); digit < digits; digit += team.size()) {
      unsigned next = starts[digit * tiles + team.index()];
      for (int warp = 0; warp < team.warps(); ++warp) {
        const unsigned count = places[warp * digits + digit];
        places[warp * digits + digit] = next;
        next += count;
      }
    }
    team.barrier();
    unsigned* const warp_counts = places + team.warp() * digits;
    const Range run = run_of(team);
    for (Index first = run.begin; first < run.end; first += team.lanes()) {
      const Index i = first + team.lane();
      const std::uint64_t key = i < run.end ? from.keys[i] : 0;
      const int digit = digit_of(key);
      LaneMask peers = team.ballot(i < run.end);  // narrowed to the lanes that have the same digit
      METRIKOS_UNROLL
      for (int bit = 0; bit < digit_bits; ++bit) {
        const bool set = (digit >> bit & 1) != 0;
        const LaneMask votes = team.ballot(set);
        peers &= set ? votes : ~votes;
      }
      const unsigned before = count_below(team, peers), place = warp_counts[digit] + before;
      team.warp_barrier();
      if (i < run.end) {
        to.keys[place] = key;
        to.values[place] = from.values[i];
        if (before == 0) warp_counts[digit] += count_bits(peers);
      }
      team.warp_barrier();
    }
  }
};

struct CopyBack {
  Pairs to, from;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    to.keys[i] = from.keys[i];
    to.values[i] = from.values[i];
  }
};

}  // namespace radix

void sort_by_key(const ExecutionSpace& space, Workspace& workspace, const View<std::uint64_t>& keys,
                 const View<std::uint32_t>& values, Range bits) {
  using namespace radix;
  const Index size = size_of(keys), warps = team_shape().warps(), tiles = ceil_div(size, warps * run_length);
  if (size >= Index{1} << 32)
    throw InputError("a device sorts fewer than 2^32 items at a time; use more ranks");
  if (size < 2) return;
  const View<unsigned> starts = workspace.get<unsigned>("sort::starts", digits * tiles);
  Pairs from{keys.data(), values.data()};
  Pairs to{workspace.get<std::uint64_t>("sort::keys", size).data(),
           workspace.get<std::uint32_t>("sort::values", size).data()};
  const std::size_t scratch = scratch_bytes<unsigned>(warps * digits);
  for (Index shift = bits.begin; shift < bits.end; shift += digit_bits) {
    const unsigned mask = (1U << lesser<Index>(digit_bits, bits.end - shift)) - 1;
    const Pass pass{from, to, size, tiles, static_cast<int>(shift), mask, starts.data()};
    for_each_team(space, "metrikos::sort::count", tiles, scratch, Count{pass});
    prefix_sum(space, starts);
    for_each_team(space, "metrikos::sort::scatter", tiles, scratch, Scatter{pass});
    std::swap(from, to);
  }
  if (from.keys != keys.data()) for_each(space, "metrikos::sort::copy_back", size, CopyBack{to, from});
}

}  // namespace metrikos::simt
