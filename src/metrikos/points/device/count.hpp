// Pair counts shaped for a GPU. A warp takes the next cell when it is free, and a team shares a histogram.
// Unsorted cells need no kernel of their own: their boxes prune nothing, and cost one test for 1,024 pairs.
#pragma once

#include "metrikos/points/device/walk.hpp"

namespace metrikos::points::simt {

template <class Real, Norm norm>
struct Count {
  Job<Real> job;
  const unsigned* entries;
  unsigned* next_item;

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const int stack = stack_size(team.lanes(), job.task.b.top);
    auto* const queues = team.scratch<Quad<Real>>(Index{team.warps()} * queue_quads);
    auto* const own_entries = team.scratch<unsigned>(job.quick.runs);
    auto* const counters = team.scratch<unsigned>(job.counters);
    auto* const stacks = team.scratch<Node>(Index{team.warps()} * stack);
    for (int k = team.rank(); k < job.quick.runs; k += team.size()) own_entries[k] = entries[k];
    for (int k = team.rank(); k < job.counters; k += team.size()) counters[k] = 0;
    team.barrier();
    Batch<Real, norm> batch(team, job, own_entries, counters, queues + team.warp() * queue_quads);
    for (;;) {
      const unsigned item = team.shuffle(team.lane() == 0 ? device::atomic_add(next_item, 1) : 0, 0);
      if (item >> job.part_bits >= job.task.count) break;
      const auto cell = static_cast<int>(job.task.cell(item >> job.part_bits));
      const auto part = static_cast<int>(item & ((1U << job.part_bits) - 1));
      Walk<Real, norm>(team, job, batch, stacks + team.warp() * stack, cell, part).count();
    }
    batch.flush_registers();
    team.barrier();
    batch.flush_counters(team.rank(), team.size());
  }
};

/// The scratch of a team's queues and stacks.
template <class Real>
std::size_t walk_scratch(int top) {
  const device::TeamShape shape = device::team_shape();
  return device::scratch_bytes<Quad<Real>>(Index{shape.warps()} * queue_quads) +
         device::scratch_bytes<Node>(Index{shape.warps()} * stack_size(shape.lanes, top));
}

/// The histogram has first call on the scratch that the tallest tree leaves, and the table gets the rest.
template <class Real>
QuickTable quick_table(const BinTable<Real>& table) {
  constexpr int tallest = 6, fewest_runs = 64;  // 2^32 points
  const auto room = static_cast<int>((device::most_scratch - walk_scratch<Real>(tallest) - 32) / 4);
  const int runs = room - table.bins().edges;
  return QuickTable(table, runs < fewest_runs ? 0 : lesser(runs, 4096));
}

/// `entries` are those of `quick`, and `next_item` is one counter, both in the kernels' memory.
template <class Real>
void count(const ExecutionSpace& space, const char* label, Norm norm, const Task<Real>& task,
           const BinTable<Real>& table, const QuickBins& quick, const unsigned* entries,
           const View<unsigned>& next_item, unsigned long long* slots) {
  Job<Real> job{task, quick, {}, quick.runs > 1 ? quick.edges : 0, 0, slots};
  for (int e = 0; e <= outer_edges && e < quick.edges; ++e)
    job.outer_limits[e] = table.limits[quick.edges - 1 - e];
  // Few cells are split into parts, so that there are enough items to fill the device and to balance it.
  const device::TeamShape shape = device::team_shape();
  const Index warps = greater<Index>(space.concurrency(), 128) / shape.lanes;
  while (task.count << job.part_bits < 2 * warps && Index{2} << job.part_bits <= task.b.cells())
    ++job.part_bits;
  const Index teams = ceil_div(lesser(warps, task.count << job.part_bits), shape.warps());
  const std::size_t scratch = walk_scratch<Real>(task.b.top) + device::scratch_bytes<unsigned>(quick.runs) +
                              device::scratch_bytes<unsigned>(job.counters);
  device::fill(space, next_item, 0);
  with_norm(norm, [&](auto chosen) {
    device::for_each_team(space, label, teams, scratch,
                          Count<Real, decltype(chosen)::value>{job, entries, next_item.data()});
  });
}

}  // namespace metrikos::points::simt
