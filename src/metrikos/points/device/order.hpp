// The k-d order of cpu/split.hpp, found on the device.
//
// The points are sorted once along each axis, which gives three lists of indices. Each level then halves every
// segment across its widest axis. That axis's list says which points are in the upper half, and a stable
// partition keeps all three lists sorted within the halves. A level's segments are the aligned blocks of one
// power of two, so they are not stored. Only ranks decide a split, so outliers and duplicates cost nothing.
#pragma once

#include "metrikos/core/sort.hpp"
#include "metrikos/points/coordinates.hpp"

namespace metrikos::points::device {

/// The part of a list that one warp partitions, while segments are longer than a tile.
constexpr int run_length = 256;

/// The points that one team finishes in its scratch.
METRIKOS_FN int tile_length(int team_size) { return greater(8 * team_size, int{run_length}); }

/// `at(axis, k)` is the k-th lowest of `count` coordinates. The ends are left out, so outliers do not decide.
template <class At>
METRIKOS_FN int widest_axis(Index count, const At& at) {
  const Index low = count / 64, high = count - 1 - low;
  const auto x = at(0, high) - at(0, low), y = at(1, high) - at(1, low), z = at(2, high) - at(2, low);
  return x >= y && x >= z ? 0 : y >= z ? 1 : 2;
}

/// Called by the whole warp. Appends each item to `lower` or `upper`, in order.
template <class Item>
METRIKOS_FN void partition_run(const simt::Team& team, const Item* items, int count,
                               const std::uint8_t* is_upper, Item* lower, Item* upper) {
  for (int first = 0; first < count; first += team.lanes()) {
    const int i = first + team.lane();
    const Item item = i < count ? items[i] : 0;
    const bool up = i < count && is_upper[item] != 0;
    const simt::LaneMask ups = team.ballot(up);
    const int ups_before = simt::count_below(team, ups);
    if (i < count) *(up ? upper + ups_before : lower + (team.lane() - ups_before)) = item;
    upper += simt::count_bits(ups);
    lower += team.lanes() - simt::count_bits(ups);
  }
}

template <class Real>
constexpr int all_key_bits = 8 * sizeof(Real);

/// The leading bits of a key that resolve a 32nd of the narrowest bin, in whole passes of the sort. A finer
/// order would hardly shrink the boxes that straddle an edge. For most sets of doubles this halves the passes.
template <class Real>
int key_bits_for(const Plan& plan, const Bounds<Real>& bounds) {
  double narrowest = infinity, largest = 0;
  for (std::size_t k = 1; k < plan.edges.size(); ++k)
    narrowest = lesser(narrowest, plan.distance_at(plan.edges[k] - plan.edges[k - 1]));
  for (int axis = 0; axis < 3; ++axis)
    largest = greater<double>(largest, greater(-bounds.low[axis], bounds.high[axis]));
  constexpr int axis_sign_and_exponent = 2 + 1 + 11;  // bits, in the key of a double
  const double wanted = axis_sign_and_exponent + std::log2(largest / narrowest * 32);
  int bits = 32;
  while (bits < wanted && bits < all_key_bits<Real>) bits += 8;
  return bits;
}

/// Keys for some axes, one after another. The axis takes the place of a coordinate's last two bits.
template <class Real>
struct MakeKeys {
  const Real* xyz;
  Index size;
  int first_axis, axes;
  std::uint64_t* keys;
  std::uint32_t* lists;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    for (int k = 0; k < axes; ++k) {
      keys[k * size + i] = static_cast<std::uint64_t>(k) << (all_key_bits<Real> - 2) |
                           ordered_bits(xyz[3 * i + first_axis + k]) >> 2;
      lists[k * size + i] = static_cast<std::uint32_t>(i);
    }
  }
};

/// One level whose segments are longer than a tile.
struct Level {
  const std::uint32_t* lists;
  std::uint32_t* next_lists;
  std::uint8_t* is_upper;  ///< for each point
  unsigned* uppers;        ///< for each run of each list: first its upper points, then those of all before it
  Index size, runs, width;

  struct Run {
    Index number, list_start, first;
    int count;  ///< 0 for a warp past the last run
  };

  METRIKOS_FN Run run_of(const simt::Team& team) const {
    const Index number = team.index() * team.warps() + team.warp();
    const int axis = (number >= runs ? 1 : 0) + (number >= 2 * runs ? 1 : 0);
    const Index first = (number - axis * runs) * run_length;
    return {number, axis * size, first,
            static_cast<int>(greater<Index>(0, lesser<Index>(run_length, size - first)))};
  }
};

template <class Real>
struct MarkUpper : Level {
  const Real* xyz;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index begin = i & -width;
    const int widest = widest_axis(lesser(width, size - begin), [&](int axis, Index k) {
      return xyz[Index{3} * lists[axis * size + begin + k] + axis];
    });
    is_upper[lists[widest * size + i]] = i - begin >= width / 2 ? 1 : 0;
  }
};

struct CountUpper : Level {
  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const Run run = run_of(team);
    if (run.count == 0) return;
    unsigned sum = 0;
    for (int i = team.lane(); i < run.count; i += team.lanes())
      sum += is_upper[lists[run.list_start + run.first + i]];
    sum = simt::warp_reduce(team, sum, [](unsigned a, unsigned b) { return a + b; });
    if (team.lane() == 0) uppers[run.number] = sum;
  }
};

struct Partition : Level {
  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const Run run = run_of(team);
    if (run.count == 0) return;
    const Index begin = run.first & -width;
    const unsigned before = uppers[run.number] - uppers[run.number - (run.first - begin) / run_length];
    std::uint32_t* const to = next_lists + run.list_start;
    partition_run(team, lists + run.list_start + run.first, run.count, is_upper, to + (run.first - before),
                  to + lesser(begin + width / 2, size) + before);
  }
};

/// The remaining levels of one tile. Its points are renumbered by their place in the first list.
template <class Real>
struct FinishTile {
  const Real* xyz;
  const std::uint32_t* lists;
  std::uint16_t* places;  ///< for each point
  std::uint32_t* order;
  Index size;

  static std::size_t scratch(Index tile) {
    return 2 * simt::scratch_bytes<std::uint16_t>(3 * tile) + simt::scratch_bytes<std::uint8_t>(tile);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const int tile = tile_length(team.size());
    const Index first = team.index() * tile;
    const auto count = static_cast<int>(lesser<Index>(tile, size - first));
    const std::uint32_t* const points = lists + first;
    auto* from = team.scratch<std::uint16_t>(Index{3} * tile);
    auto* to = team.scratch<std::uint16_t>(Index{3} * tile);
    auto* const is_upper = team.scratch<std::uint8_t>(tile);
    for (int i = team.rank(); i < count; i += team.size())
      places[points[i]] = from[i] = static_cast<std::uint16_t>(i);
    team.barrier();
    for (int i = team.rank(); i < count; i += team.size()) {
      from[tile + i] = places[points[size + i]];
      from[2 * tile + i] = places[points[2 * size + i]];
    }
    team.barrier();
    for (int width = tile; width > cell_size; width /= 2) {
      for (int begin = team.warp() * width; begin < count; begin += team.warps() * width) {
        const int length = lesser(width, count - begin),
                  widest = widest_axis(length, [&](int axis, Index k) {
                    return xyz[Index{3} * points[from[axis * tile + begin + k]] + axis];
                  });
        for (int i = team.lane(); i < length; i += team.lanes())
          is_upper[from[widest * tile + begin + i]] = i >= width / 2 ? 1 : 0;
      }
      team.barrier();
      for (int task = team.warp(); task / 3 * width < count; task += team.warps()) {
        const int begin = task / 3 * width, start = task % 3 * tile + begin;
        partition_run(team, from + start, lesser(width, count - begin), is_upper, to + start,
                      to + start + width / 2);
      }
      team.barrier();
      std::uint16_t* const done = to;
      to = from;
      from = done;
    }
    for (int i = team.rank(); i < count; i += team.size()) order[first + i] = points[from[i]];
  }
};

/// Fills the three lists. One sort for all axes takes a third of the launches, but three times the memory.
template <class Real>
void sort_along_axes(const ExecutionSpace& space, Workspace& workspace, const Real* xyz, Index size,
                     int key_bits, const View<std::uint32_t>& lists) {
  const int axes = size < Index{simt::team_shape().threads} << 14 ? 3 : 1;
  const View<std::uint64_t> keys = workspace.get<std::uint64_t>("points::keys", axes * size);
  for (int axis = 0; axis < 3; axis += axes) {
    const View<std::uint32_t> axis_lists = slice(lists, {axis * size, (axis + axes) * size});
    simt::for_each(space, "metrikos::points::keys", size,
                   MakeKeys<Real>{xyz, size, axis, axes, keys.data(), axis_lists.data()});
    simt::sort_by_key(space, workspace, keys, axis_lists, {all_key_bits<Real> - key_bits, all_key_bits<Real>});
  }
}

/// Returns the indices of the triples `xyz` in k-d order, in the workspace.
template <class Real>
const std::uint32_t* kd_order(const ExecutionSpace& space, Workspace& workspace, const Real* xyz, Index size,
                              int key_bits) {
  const simt::TeamShape shape = simt::team_shape();
  const Index tile = tile_length(shape.threads), runs = ceil_div(size, run_length);
  const View<std::uint32_t> sorted = workspace.get<std::uint32_t>("points::lists", 3 * size);
  std::uint32_t* lists = sorted.data();
  std::uint32_t* spare = workspace.get<std::uint32_t>("points::next_lists", 3 * size).data();
  std::uint8_t* const is_upper = workspace.get<std::uint8_t>("points::is_upper", size).data();
  std::uint16_t* const places = workspace.get<std::uint16_t>("points::places", size).data();
  const View<unsigned> uppers = workspace.get<unsigned>("points::uppers", 3 * runs);
  sort_along_axes(space, workspace, xyz, size, key_bits, sorted);
  Index width = tile;
  while (width < size) width *= 2;
  for (const Index teams = ceil_div(3 * runs, shape.warps()); width > tile; width /= 2) {
    const Level level{lists, spare, is_upper, uppers.data(), size, runs, width};
    simt::for_each(space, "metrikos::points::mark_upper", size, MarkUpper<Real>{level, xyz});
    simt::for_each_team(space, "metrikos::points::count_upper", teams, 0, CountUpper{level});
    simt::prefix_sum(space, uppers);
    simt::for_each_team(space, "metrikos::points::partition", teams, 0, Partition{level});
    std::swap(lists, spare);
  }
  simt::for_each_team(space, "metrikos::points::finish_tiles", ceil_div(size, tile),
                      FinishTile<Real>::scratch(tile), FinishTile<Real>{xyz, lists, places, spare, size});
  return spare;
}

}  // namespace metrikos::points::device
