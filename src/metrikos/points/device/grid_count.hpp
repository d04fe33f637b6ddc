// Launches the counts with weights or columns, shaped for a GPU.
#pragma once

#include "metrikos/points/device/grid_batch.hpp"

namespace metrikos::points::device {

template <class Shape>
struct CountGrid {
  GridJob job;

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const int stack = stack_size(team.lanes(), job.task.b.top), words = job.kept * job.copies;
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
      const unsigned pairs = slots.pairs[k] % most_terms;
      const double weight = job.grid.weighted ? slots.weights[k] : 0;
      if (pairs > 0 || weight != 0) job.totals.add(job.first_kept + k / job.copies, pairs, weight);
    }
  }
};

/// The grid's tables, `next_item` and the totals are in the kernels' memory.
inline void count_grid(const ExecutionSpace& space, const char* label, const Task<double>& task,
                       const Grid& grid, const View<unsigned>& next_item, const Totals& totals) {
  const simt::TeamShape shape = simt::team_shape();
  const auto scratch = [&](Index words) {
    return simt::scratch_bytes<Queued>(Index{shape.warps()} * queue_points) + stack_scratch(task.b.top) +
           simt::scratch_bytes<unsigned>(words) + simt::scratch_bytes<double>(grid.weighted ? words : 0);
  };
  const int room = static_cast<int>((simt::most_scratch - scratch(0)) / (scratch(4) - scratch(0))) * 4;
  const int end = grid.slots() - grid.stride, kept = lesser(end - grid.stride, room);
  GridJob job{{task, 0, next_item.data()}, grid, end - kept, kept, lesser(shape.lanes, 32), totals};
  while (kept * job.copies > room) job.copies /= 2;
  const Index teams = plan_launch<double>(space, job);
  scalar::with_binning(grid, [&](auto binning) {
    simt::for_each_team(space, label, teams, scratch(Index{kept} * job.copies),
                        CountGrid<decltype(binning)>{job});
  });
}

}  // namespace metrikos::points::device
