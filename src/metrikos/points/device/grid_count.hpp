// Launches the counts with weights or columns, shaped for a GPU.
#pragma once

#include "metrikos/points/device/grid_batch.hpp"

namespace metrikos::points::simt {

template <class Shape>
struct CountGrid {
  GridJob job;

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const int stack = stack_size(team.lanes(), job.task.b.top), words = job.grid.slots() * job.copies;
    auto* const queues = team.scratch<Queued>(Index{team.warps()} * queue_points);
    auto* const stacks = team.scratch<Node>(Index{team.warps()} * stack);
    const TeamSlots slots{team.scratch<unsigned>(words), team.scratch<double>(job.grid.weighted ? words : 0)};
    for (int k = team.rank(); k < words; k += team.size()) {
      slots.pairs[k] = 0;
      if (job.grid.weighted) slots.weights[k] = 0;
    }
    team.barrier();
    GridBatch<Shape> batch(team, job, slots, queues + Index{team.warp()} * queue_points);
    walk_cells<double>(team, job, batch, stacks + Index{team.warp()} * stack);
    team.barrier();
    for (int k = team.rank(); k < words; k += team.size()) {
      const unsigned pairs = slots.pairs[k] % TeamSlots::most_terms;
      const double weight = job.grid.weighted ? slots.weights[k] : 0;
      if (pairs > 0 || weight != 0) job.totals.add(k / job.copies, pairs, weight);
    }
  }
};

/// The grid's tables, `next_item` and the totals are in the kernels' memory.
inline void count_grid(const ExecutionSpace& space, const char* label, const Task<double>& task,
                       const Grid& grid, const View<unsigned>& next_item, const Totals& totals) {
  const device::TeamShape shape = device::team_shape();
  const auto scratch = [&](int copies) {
    const Index words = Index{grid.slots()} * copies;
    return device::scratch_bytes<Queued>(Index{shape.warps()} * queue_points) + stack_scratch(task.b.top) +
           device::scratch_bytes<unsigned>(words) + device::scratch_bytes<double>(grid.weighted ? words : 0);
  };
  GridJob job{{task, 0, next_item.data()}, grid, lesser(shape.lanes, 32), totals};
  while (scratch(job.copies) > device::most_scratch) job.copies /= 2;
  const Index teams = share_out<double>(space, job);
  scalar::with_binning(grid, [&](auto binning) {
    device::for_each_team(space, label, teams, scratch(job.copies), CountGrid<decltype(binning)>{job});
  });
}

}  // namespace metrikos::points::simt
