// The device's batch for weights and for columns: one cell, a point to a lane, against a queue of single
// points.
#pragma once

#include "metrikos/points/device/totals.hpp"
#include "metrikos/points/device/walk.hpp"

namespace metrikos::points::device {

struct GridJob : Work<double> {
  Grid grid;
  /// The slots that a team keeps in scratch. If not all fit, they are the outermost, which get the most pairs.
  int first_kept, kept;
  int copies;  ///< of those, so that the lanes of a warp seldom add to the same word; a power of two
  Totals totals;
};

struct alignas(16) Queued {
  double x[3], weight;
};

constexpr int queue_points = 2 * cell_size;

/// A team's share of the histogram.
struct TeamSlots {
  unsigned* pairs;
  double* weights;
};

/// It has the members of Batch that the walk uses.
template <class Shape>
class GridBatch {
 public:
  METRIKOS_FN GridBatch(const simt::Team& team, const GridJob& job, const TeamSlots& slots, Queued* queue)
      : team_(team), job_(job), slots_(slots), queue_(queue) {}

  METRIKOS_FN Shape shape() const { return Shape(job_.grid); }
  METRIKOS_FN double reach() const { return shape().reach; }

  /// With columns, the pairs of two boxes are known to share a slot below the first row, and where each box is
  /// one point repeated.
  METRIKOS_FN int slot_between(double near, double far, const Bounds<double>& a,
                               const Bounds<double>& b) const {
    if constexpr (Shape::has_columns) {
      if (far < job_.grid.floor) return 0;
      return is_point(a) && is_point(b) ? slot_of<Shape::can_wrap>(a.low, b.low) : -1;
    } else {
      const std::uint64_t slot = job_.grid.rows.slot_of(near);
      return far < job_.grid.rows.limits[slot] ? static_cast<int>(slot) : -1;
    }
  }

  METRIKOS_FN void add_whole(int slot, Index pairs, int cell, int level, int node) const {
    if (slot == 0) return;
    job_.totals.add(slot, pairs,
                    job_.grid.weighted ? job_.task.a.total(0, cell) * job_.task.b.total(level, node) : 0);
  }

  METRIKOS_FN void add(const Bounds<double>& box, int other, bool wraps) {
    for (int first = 0; first < cell_size; first += team_.lanes()) {
      const Queued point = point_of(job_.task.b, other, (first + team_.lane()) % cell_size);
      const double near = wraps
                              ? scalar::nearest_by<true>(shape(), point.x, box.low, box.high, job_.task.sides)
                              : scalar::nearest_by<false>(shape(), point.x, box.low, box.high, job_.task.sides);
      const bool within = team_.lane() < cell_size && near < reach();
      const simt::LaneMask all = team_.ballot(within);
      if (within) queue_[count_ + simt::count_below(team_, all)] = point;
      count_ += simt::count_bits(all);
    }
  }

  METRIKOS_FN bool is_full() const { return count_ > queue_points - cell_size; }

  METRIKOS_FN void finish(int cell, bool wraps) {
    if (count_ == 0) return;
    team_.warp_barrier();
    Shape::can_wrap&& wraps ? meet_queue<Shape::can_wrap>(cell) : meet_queue<false>(cell);
    team_.warp_barrier();
    count_ = 0;
  }

  /// Each point meets the half of the others that follow it round a ring.
  METRIKOS_FN void add_own_pairs(int cell) const {
    const Index size = job_.task.a.points_in({cell, cell + 1});
    for (int i = team_.lane(); i < size; i += team_.lanes()) {
      const Queued point = point_of(job_.task.a, cell, i);
      for (int gap = 1; gap < cell_size / 2 + (i < cell_size / 2 ? 1 : 0); ++gap)
        meet<Shape::can_wrap>(point, point_of(job_.task.a, cell, (i + gap) % cell_size));
    }
  }

  METRIKOS_FN static void step() {}

 private:
  METRIKOS_FN Queued point_of(const Tree<double>& tree, int cell, int i) const {
    const double* const x = tree.cell(cell) + i;
    return {{x[0], x[cell_size], x[Index{2} * cell_size]},
            job_.grid.weighted ? tree.weights[Index{cell} * cell_size + i] : 0};
  }

  /// A warp of 64 holds the cell twice, and its halves take alternate points.
  template <bool wraps>
  METRIKOS_FN void meet_queue(int cell) const {
    const int first = team_.lane() / cell_size, stride = greater(team_.lanes() / cell_size, 1);
    for (int i = team_.lane() % cell_size; i < cell_size; i += team_.lanes()) {
      const Queued point = point_of(job_.task.a, cell, i);
      for (int k = first; k < count_; k += stride) meet<wraps>(point, queue_[k]);
    }
  }

  /// It is 0 for a pair outside the rows' edges.
  template <bool wraps>
  METRIKOS_FN int slot_of(const double (&a)[3], const double (&b)[3]) const {
    const Grid& grid = job_.grid;
    double part[Shape::parts];
    if (!shape().measure(scalar::pair_of<Shape::norm, wraps>(a, b, job_.task.sides), part)) return 0;
    const scalar::Place<double> place = Shape::place(part);
    const std::uint64_t row = grid.rows.slot_of(place.row);
    if (row == 0 || row == grid.rows.count) return 0;
    auto slot = static_cast<int>(row);
    if constexpr (Shape::has_columns)
      slot = slot * grid.stride + static_cast<int>(grid.columns.slot_of(place.column));
    return slot;
  }

  template <bool wraps>
  METRIKOS_FN void meet(const Queued& a, const Queued& b) const {
    const Grid& grid = job_.grid;
    const int slot = slot_of<wraps>(a.x, b.x);
    if (slot == 0) return;
    if (slot < job_.first_kept) return job_.totals.add(slot, 1, a.weight * b.weight);
    const int word = (slot - job_.first_kept) * job_.copies + (team_.lane() & (job_.copies - 1));
    if (grid.weighted) simt::atomic_add(slots_.weights + word, a.weight * b.weight);
    if ((simt::atomic_add(slots_.pairs + word, 1) + 1) % most_terms != 0) return;
    job_.totals.add(slot, most_terms, grid.weighted ? simt::atomic_swap(slots_.weights + word, 0) : 0);
  }

  const simt::Team& team_;
  const GridJob& job_;
  TeamSlots slots_;
  Queued* queue_;
  int count_ = 0;
};

}  // namespace metrikos::points::device
