// Pair counts shaped for a GPU. A warp takes the next cell when it is free, and a team shares a histogram.
// Unsorted cells need no kernel of their own: their boxes prune nothing, and cost one test for 1,024 pairs.
#pragma once

#include "metrikos/points/device/batch.hpp"

namespace metrikos::points::device {

template <class Real, Norm norm>
struct Count {
  Job<Real> job;
  const unsigned* entries;

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const int stack = stack_size(team.lanes(), job.task.b.top);
    auto* const queues = team.scratch<Quad<Real>>(Index{team.warps()} * queue_quads);
    auto* const team_entries = team.scratch<unsigned>(job.quick.runs);
    auto* const counters = team.scratch<unsigned>(job.counters);
    auto* const stacks = team.scratch<Node>(Index{team.warps()} * stack);
    for (int k = team.rank(); k < job.quick.runs; k += team.size()) team_entries[k] = entries[k];
    for (int k = team.rank(); k < job.counters; k += team.size()) counters[k] = 0;
    team.barrier();
    Batch<Real, norm> batch(team, job, team_entries, counters, queues + team.warp() * queue_quads);
    walk_cells<Real>(team, job, batch, stacks + team.warp() * stack);
    batch.flush_registers();
    team.barrier();
    batch.flush_counters(team.rank(), team.size());
  }
};

/// The scratch of a team's queues and stacks.
template <class Real>
std::size_t walk_scratch(int top) {
  return simt::scratch_bytes<Quad<Real>>(Index{simt::team_shape().warps()} * queue_quads) + stack_scratch(top);
}

/// Of the scratch that the tallest tree's stacks leave, the histogram is served first, and the table gets the
/// rest.
template <class Real>
QuickTable quick_table(const BinTable<Real>& table) {
  constexpr int fewest_runs = 64;
  const auto room = static_cast<int>((simt::most_scratch - walk_scratch<Real>(tallest) - 32) / 4);
  const int runs = room - table.bins().edges;
  return QuickTable(table, runs < fewest_runs ? 0 : lesser(runs, 4096));
}

/// `entries` are those of `quick`, and `next_item` is one counter, both in the kernels' memory.
template <class Real>
void count(const ExecutionSpace& space, const char* label, Norm norm, const Task<Real>& task,
           const BinTable<Real>& table, const QuickBins& quick, const unsigned* entries,
           const View<unsigned>& next_item, unsigned long long* slots) {
  Job<Real> job{{task, 0, next_item.data()}, quick, {}, quick.runs > 1 ? quick.edges : 0, slots};
  for (int e = 0; e <= outer_edges && e < quick.edges; ++e)
    job.outer_limits[e] = table.limits[quick.edges - 1 - e];
  const Index teams = plan_launch<Real>(space, job);
  const std::size_t scratch = walk_scratch<Real>(task.b.top) + simt::scratch_bytes<unsigned>(quick.runs) +
                              simt::scratch_bytes<unsigned>(job.counters);
  with_norm(norm, [&](auto chosen) {
    simt::for_each_team(space, label, teams, scratch, Count<Real, decltype(chosen)::value>{job, entries});
  });
}

}  // namespace metrikos::points::device
