// A warp finds the cells that one cell must meet, testing a box in each lane.
#pragma once

#include "metrikos/core/launch.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points::device {

/// What all warps of a launch share.
template <class Real>
struct Work {
  Task<Real> task;
  int part_bits;  ///< 2^part_bits warps share each cell of `a`
  unsigned* next_item;
};

/// A box whose children are still to be tested.
struct Node {
  unsigned index : 28, level : 4;
};

/// The boxes that a warp tests in one step: the children of one node or more.
METRIKOS_FN int step_width(int lanes) { return greater(lanes, int{fan}); }

/// The stack stays sorted by level, and a level gains nodes only when it is empty.
METRIKOS_FN int stack_size(int lanes, int top) { return greater(step_width(lanes) * top, 1); }

template <class Real, class AnyBatch>
class Walk {
 public:
  /// Of the cells of `b`, it takes those that are `part` modulo the number of parts.
  METRIKOS_FN Walk(const simt::Team& team, const Work<Real>& job, AnyBatch& batch, Node* stack, int cell,
                   int part)
      : team_(team), job_(job), batch_(batch), stack_(stack), cell_(cell), part_(part) {}

  /// Cells that may be nearest through a face of the periodic box cost more for each pair. They are left for a
  /// second pass, so that the queue never holds both kinds.
  METRIKOS_FN void count() {
    if (job_.task.same && part_ == 0) batch_.add_own_pairs(cell_);
    for (bool wraps = false;; wraps = true) {
      const bool left_some = pass(wraps);
      if (wraps || team_.ballot(left_some) == 0) return;
    }
  }

 private:
  enum class Verdict { done, open, meet, meet_wrapped };

  /// Reloaded at each use, to free its registers for the loops over pairs.
  METRIKOS_FN Bounds<Real> own_box() const { return job_.task.a.bounds(0, cell_); }

  /// Counts a box whole, in the first pass, if all its pairs are in one slot.
  METRIKOS_FN Verdict test(int level, int node, bool wraps) const {
    const Task<Real>& task = job_.task;
    const int first = task.same ? cell_ + 1 : 0;
    const int begin = node << fan_bits * level;
    const int end = lesser((node + 1) << fan_bits * level, static_cast<int>(task.b.cells()));
    const bool is_mine = (node & ((1 << job_.part_bits) - 1)) == part_;
    if (end <= greater(begin, first) || (level == 0 && !is_mine)) return Verdict::done;
    const Bounds<Real> box = own_box(), other = task.b.bounds(level, node);
    const auto between = scalar::reach_by(batch_.shape(), box.low, box.high, other.low, other.high, task.sides);
    if (!(between.near < batch_.reach()) || (wraps && !(between.direct < 0))) return Verdict::done;
    if (const int slot = batch_.slot_between(between.near, between.far, box, other);
        begin >= first && slot >= 0) {
      const Index pairs = task.a.points_in({cell_, cell_ + 1}) * task.b.points_in({begin, end});
      if (is_mine && !wraps) batch_.add_whole(slot, pairs, cell_, level, node);
      return Verdict::done;
    }
    if (level > 0) return Verdict::open;
    return between.direct < 0 ? Verdict::meet_wrapped : Verdict::meet;
  }

  /// Returns whether this lane saw a cell for the second pass.
  METRIKOS_FN bool pass(bool wraps) {
    const int width = step_width(team_.lanes());
    bool saw_wrapped = false;
    if (team_.lane() == 0) stack_[0] = {0, static_cast<unsigned>(job_.task.b.top + 1)};
    for (int depth = 1; depth > 0;) {
      team_.warp_barrier();
      const int taken = lesser(depth, width / fan), mine = team_.lane() / fan;
      depth -= taken;
      const Node parent = stack_[depth + lesser(mine, taken - 1)];
      team_.warp_barrier();
      for (int first = 0; first < width; first += team_.lanes()) {
        const int level = parent.level - 1, node = parent.index * fan + (first + team_.lane()) % fan;
        const Verdict verdict = mine < taken ? test(level, node, wraps) : Verdict::done;
        saw_wrapped = saw_wrapped || verdict == Verdict::meet_wrapped;
        const simt::LaneMask opened = team_.ballot(verdict == Verdict::open);
        if (verdict == Verdict::open) {
          stack_[depth + simt::count_below(team_, opened)] = {static_cast<unsigned>(node),
                                                              static_cast<unsigned>(level)};
        }
        depth += simt::count_bits(opened);
        batch_.step();
        const simt::LaneMask met = team_.ballot(verdict == (wraps ? Verdict::meet_wrapped : Verdict::meet));
        meet(met, node, wraps, depth == 0 && first + team_.lanes() >= width);
      }
    }
    return saw_wrapped;
  }

  /// Takes the `node` of each of `lanes`. It has the only call of finish(), which is long and is inlined.
  METRIKOS_FN void meet(simt::LaneMask lanes, int node, bool wraps, bool is_last) {
    do {
      const Bounds<Real> box = own_box();
      for (; lanes != 0 && !batch_.is_full(); lanes &= lanes - 1)
        batch_.add(box, team_.shuffle(node, simt::lowest_bit(lanes)), wraps);
      if (is_last || batch_.is_full()) batch_.finish(cell_, wraps);
    } while (lanes != 0);
  }

  const simt::Team& team_;
  const Work<Real>& job_;
  AnyBatch& batch_;
  Node* stack_;
  int cell_, part_;
};

/// Called by the whole warp, which takes the next cell whenever it is free.
template <class Real, class AnyBatch>
METRIKOS_FN void walk_cells(const simt::Team& team, const Work<Real>& job, AnyBatch& batch, Node* stack) {
  for (;;) {
    const unsigned item = team.shuffle(team.lane() == 0 ? simt::atomic_add(job.next_item, 1) : 0, 0);
    if (item >> job.part_bits >= job.task.count) return;
    const auto cell = static_cast<int>(job.task.cell(item >> job.part_bits));
    const auto part = static_cast<int>(item & ((1U << job.part_bits) - 1));
    Walk<Real, AnyBatch>(team, job, batch, stack, cell, part).count();
  }
}

/// The scratch of a team's stacks, for a tree with this top level.
inline std::size_t stack_scratch(int top) {
  const simt::TeamShape shape = simt::team_shape();
  return simt::scratch_bytes<Node>(Index{shape.warps()} * stack_size(shape.lanes, top));
}

/// The top level of a tree of 2^32 points.
constexpr int tallest = 6;

/// Resets the work queue, and returns the number of teams to launch. Few cells are split into parts, so that
/// there are enough items to fill the device and to balance it.
template <class Real>
Index plan_launch(const ExecutionSpace& space, Work<Real>& job) {
  const simt::TeamShape shape = simt::team_shape();
  const Index warps = greater<Index>(space.concurrency(), 128) / shape.lanes;
  while (job.task.count << job.part_bits < 2 * warps && Index{2} << job.part_bits <= job.task.b.cells())
    ++job.part_bits;
  simt::fill(space, View<unsigned>(job.next_item, 1), 0);
  return ceil_div(lesser(warps, job.task.count << job.part_bits), shape.warps());
}

}  // namespace metrikos::points::device
