// Pair counts shaped for a GPU: a point a thread, and a histogram in team scratch.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points::simt {

constexpr int threads = 256, cells_per_team = threads / cell_size;

/// A team meets at most this many cells of `b`, which is 2^31 pairs, so its 32-bit counters cannot overflow.
constexpr Index longest_span = (Index{1} << 31) / threads / cell_size;

/// What of the histogram and the bin table fits in team scratch. The rest stays in global memory.
template <class Real>
struct Layout {
  int counters = 0, copies = 0, limits = 0, guesses = 0;

  explicit Layout(const Bins<Real>& bins) {
    constexpr Index room = 32 << 10;
    const Index histogram = Index{4} * (bins.edges + 1),
                table = (bins.edges + 1) * sizeof(Real) + Index{4} * bins.guess_count;
    if (histogram > room) return;
    const bool with_table = histogram + table <= room;
    counters = bins.edges + 1;
    copies = static_cast<int>(lesser<Index>(cells_per_team, (room - (with_table ? table : 0)) / histogram));
    limits = with_table ? counters : 0;
    guesses = with_table ? bins.guess_count : 0;
  }

  std::size_t bytes() const {
    return ScratchView<Real>::shmem_size(3 * threads) + ScratchView<Real>::shmem_size(limits) +
           ScratchView<int>::shmem_size(guesses) + ScratchView<unsigned>::shmem_size(counters * copies);
  }
};

/// A team takes `cells_per_team` cells of `a`, a warp each, and a span of the cells of `b`.
template <class Real, Norm norm, bool wraps, bool prunes>
struct Count {
  Task<Real> task;
  Layout<Real> layout;
  Index span;
  View<unsigned long long> slots;

  struct Thread {
    Bins<Real> bins;
    unsigned* counters;
    Index index;  ///< of its point
    Real point[3];
  };

  KOKKOS_INLINE_FUNCTION void add(const Thread& own, int slot, unsigned pairs) const {
    if (layout.copies > 0) {
      Kokkos::atomic_add(own.counters + slot, pairs);
    } else {
      Kokkos::atomic_add(&slots(slot), static_cast<unsigned long long>(pairs));
    }
  }

  /// Against the points of a cell of `b` that lies at `x`.
  KOKKOS_INLINE_FUNCTION void meet(const Thread& own, const Real* x, Index cell) const {
    const Real last = own.bins.limits[own.bins.edges - 1];
    const int first =
        task.same && own.index / cell_size == cell ? static_cast<int>(own.index % cell_size) + 1 : 0;
    for (int j = first; j < cell_size; ++j) {
      const Real other[3] = {x[j], x[cell_size + j], x[2 * cell_size + j]};
      const Real apart = scalar::separation<norm, wraps>(own.point, other, task.sides);
      if (apart < last) add(own, own.bins.slot_of(apart), 1);
    }
  }

  /// With no stack. The boxes are those of the thread's cell, so a warp takes every branch together.
  KOKKOS_INLINE_FUNCTION void walk(const Thread& own, Range wanted) const {
    const Index cell = own.index / cell_size;
    const Bounds<Real> mine = task.a.bounds(0, cell);
    if (task.same) wanted.begin = greater(wanted.begin, cell);
    int level = task.b.top;
    for (Index node = 0; node << fan_bits * level < wanted.end;) {
      const Range cells = task.b.cells_under(level, node);
      if (cells.end > wanted.begin) {
        const Bounds<Real> other = task.b.bounds(level, node);
        const auto between = scalar::reach<norm>(mine.low, mine.high, other.low, other.high, task.sides);
        const int lowest = own.bins.slot_of(between.near);
        const bool whole =
            cells.begin >= wanted.begin && cells.end <= wanted.end && !(task.same && cells.begin == cell);
        if (lowest < own.bins.edges) {
          if (whole && !(between.far >= own.bins.limits[lowest])) {
            add(own, lowest, static_cast<unsigned>(task.b.points_in(cells)));
          } else if (level == 0) {
            meet(own, task.b.cell(node), node);
          } else {
            --level;
            node *= fan;
            continue;
          }
        }
      }
      for (++node; node % fan == 0 && level < task.b.top; node /= fan) ++level;
    }
  }

  /// Calls `body(thread)` for each point of the team's cells.
  template <class Body>
  KOKKOS_INLINE_FUNCTION void for_each_point(const Team& team, Index group, const Bins<Real>& bins,
                                             unsigned* counters, const Body& body) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{threads}), [&](int thread) {
      const int warp = thread / cell_size;
      const Index k = group * cells_per_team + warp, index = task.cell(k) * cell_size + thread % cell_size;
      if (k >= task.count || index >= task.a.size) return;
      Thread own{bins, counters + warp % greater(layout.copies, 1) * layout.counters, index, {}};
      task.a.load(index, own.point);
      body(own);
    });
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Index groups = ceil_div(task.count, cells_per_team), group = team.league_rank() % groups;
    Range cells = {team.league_rank() / groups * span,
                   lesser((team.league_rank() / groups + 1) * span, task.b.cells())};
    if (task.same) cells.begin = greater(cells.begin, task.cell(group * cells_per_team));
    if (cells.size() <= 0) return;
    const ScratchView<Real> tile(team.team_scratch(0), 3 * threads),
        limits(team.team_scratch(0), layout.limits);
    const ScratchView<int> guesses(team.team_scratch(0), layout.guesses);
    const ScratchView<unsigned> counters(team.team_scratch(0), layout.counters * layout.copies);
    const auto each = [&](int count) { return Kokkos::TeamThreadRange(team, count); };
    Kokkos::parallel_for(each(layout.counters * layout.copies), [&](int k) { counters(k) = 0; });
    Kokkos::parallel_for(each(layout.limits), [&](int k) { limits(k) = task.bins.limits[k]; });
    Kokkos::parallel_for(each(layout.guesses), [&](int k) { guesses(k) = task.bins.guesses[k]; });
    Bins<Real> bins = task.bins;
    if (layout.limits > 0) {
      bins.limits = limits.data();
      bins.guesses = guesses.data();
    }
    team.team_barrier();
    if (prunes)
      for_each_point(team, group, bins, counters.data(), [&](const Thread& own) { walk(own, cells); });
    for (Index first = cells.begin; !prunes && first < cells.end; first += cells_per_team) {
      const int count = static_cast<int>(lesser<Index>(cells_per_team, cells.end - first));
      Kokkos::parallel_for(each(count * 3 * cell_size), [&](int k) { tile(k) = task.b.cell(first)[k]; });
      team.team_barrier();
      for_each_point(team, group, bins, counters.data(), [&](const Thread& own) {
        for (int k = 0; k < count; ++k) {
          if (!task.same || first + k >= own.index / cell_size) meet(own, &tile(k * 3 * cell_size), first + k);
        }
      });
      team.team_barrier();
    }
    team.team_barrier();
    Kokkos::parallel_for(each(layout.counters), [&](int slot) {
      unsigned long long pairs = 0;
      for (int copy = 0; copy < layout.copies; ++copy) pairs += counters(copy * layout.counters + slot);
      if (pairs > 0) Kokkos::atomic_add(&slots(slot), pairs);
    });
    team.team_barrier();  // on the host the next team reuses this scratch
  }
};

}  // namespace metrikos::points::simt
