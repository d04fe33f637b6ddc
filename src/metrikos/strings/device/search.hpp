// The kernel that finds the selected pairs, and skips the tiles that can hold none.
#pragma once

#include "metrikos/strings/device/select.hpp"
#include "metrikos/strings/device/tiles.hpp"

namespace metrikos::strings::device {

/// A fixed number of teams take the tasks in turn, which bounds the memory for shortlists.
template <class S, class Tile>
struct Search {
  Job<S> job;
  Wanted wanted;
  Findings findings;
  Counter* next_task;
  Counter give_up_above;  ///< no task is begun once more pairs than this are found

  static std::size_t scratch_bytes() {
    return Tile::scratch_bytes() + Selector::scratch_bytes() + simt::scratch_bytes<Index>(1);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    Tile tile(team, job.a);
    Selector selector(team, wanted, findings, job.block.groups.height());
    auto* const task = team.scratch<Index>(1);
    for (;;) {
      if (team.rank() == 0) {
        const bool gives_up = simt::atomic_load(&findings.totals->found) > give_up_above;
        *task = gives_up ? job.block.tasks() : static_cast<Index>(simt::atomic_add(next_task, 1));
      }
      team.barrier();
      if (*task >= job.block.tasks()) return;
      const Group group = job.block.group_of(*task);
      const int segment = job.block.segment_of(*task);
      selector.begin(team, job.a, group);
      tile.load(team, job.a, group);
      walk(team, tile, selector, group.bin, segment);
      selector.end(team);
    }
  }

  /// Starts at the columns of the rows' own length, which raise a top-k floor soonest, and goes outwards, to
  /// longer and shorter ones in turn. Each direction ends where the lengths alone rule out every floor.
  METRIKOS_FN void walk(const simt::Team& team, const Tile& tile, const Selector& selector, int bin,
                        int segment) const {
    const Block& block = job.block;
    const int chunks = block.chunks(), shortest = shortest_in(bin), longest = longest_in(bin);
    const Index middle = (Index{job.b.bin_starts[bin]} + job.b.bin_starts[bin + 1]) / 2 - block.columns.begin;
    const int centre = lesser(static_cast<int>(greater<Index>(middle, 0)) / block.width, chunks);
    int up = centre + segment, down = centre - block.segments + segment;
    for (bool rising = true; up < chunks || down >= 0; rising = !rising) {
      if (rising ? up >= chunks : down < 0) continue;
      const Range chunk = block.chunk(rising ? up : down);
      const Entry last = job.b.entries[chunk.end - 1];
      const int first_length = job.b.entries[chunk.begin].length;
      const int shorter = rising ? longest : longest_near(last.length),
                longer = rising ? shortest_near(first_length) : shortest;
      const bool ends = shorter < longer && selector.rules_out(job.scorer.length_bound(shorter, longer));
      if (rising) {
        up = ends ? chunks : up + block.segments;
      } else {
        down = ends ? -1 : down - block.segments;
      }
      // Indices rise within a bin, so there the last column tells whether the tile is below the diagonal.
      if (ends || (last.index < selector.first_index() && bin_of(first_length) == bin_of(last.length)))
        continue;
      tile.search(team, job, chunk, selector.first_index(), selector.floors(),
                  [&](int r, const Entry& column, double score) { selector.put(r, column, score); });
      selector.end_tile(team);
    }
  }
};

}  // namespace metrikos::strings::device
