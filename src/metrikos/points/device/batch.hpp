// One cell, a point to a lane, against a queue of single points. This is the device's cpu/batch-inl.hpp.
#pragma once

#include "metrikos/points/device/quick_bins.hpp"
#include "metrikos/points/device/walk.hpp"

namespace metrikos::points::device {

/// The highest edges, which are compared with in registers. With logarithmic bins most pairs need no others.
constexpr int outer_edges = 3;

template <class Real>
struct Job : Work<Real> {
  QuickBins quick;
  Real outer_limits[outer_edges + 1];  ///< from the last edge down, and 0 where there are no more
  int counters;                        ///< in team scratch: one for each edge, or none if they do not fit
  unsigned long long* slots;
};

/// Queued points, in a shape that takes few wide loads.
template <class Real>
struct alignas(16) Quad {
  Real x[3][4];
};

constexpr int queue_quads = 25;

/// Every member function is called by the whole warp, but for those that the walk's tests of boxes use.
template <class Real, Norm norm>
class Batch {
 public:
  METRIKOS_FN Batch(const simt::Team& team, const Job<Real>& job, const unsigned* entries, unsigned* counters,
                    Quad<Real>* queue)
      : team_(team), job_(job), entries_(entries), counters_(counters), queue_(queue) {}

  METRIKOS_FN static scalar::Binning<norm> shape() { return {}; }
  METRIKOS_FN Real reach() const { return job_.outer_limits[0]; }

  /// The slot of all pairs with separations in this range, or -1 if they may have several.
  METRIKOS_FN int slot_between(Real near, Real far, const Bounds<Real>& /*a*/,
                               const Bounds<Real>& /*b*/) const {
    const int slot = slot_of(near);
    return far < job_.task.bins.limits[slot] ? slot : -1;
  }

  /// The `pairs` of `cell` of `a` and a box of `b` are all in one slot.
  METRIKOS_FN void add_whole(int slot, Index pairs, int /*cell*/, int /*level*/, int /*node*/) const {
    add_pairs(slot, pairs);
  }

  /// Queues those points of the cell `other` of `b` that are within the last edge of `box`. Points that can
  /// reach only the outer edges fill the queue from its front, and the rest from its back.
  METRIKOS_FN void add(const Bounds<Real>& box, int other, bool wraps) {
    const Real* const x = job_.task.b.cell(other);
    for (int first = 0; first < cell_size; first += team_.lanes()) {
      const int i = (first + team_.lane()) % cell_size;
      const Real point[3] = {x[i], x[cell_size + i], x[2 * cell_size + i]};
      const Real near = wraps ? scalar::nearest<norm, true>(point, box.low, box.high, job_.task.sides)
                              : scalar::nearest<norm, false>(point, box.low, box.high, job_.task.sides);
      const bool within = team_.lane() < cell_size && near < job_.outer_limits[0];
      const bool inner = within && near < job_.outer_limits[outer_edges];
      const simt::LaneMask inners = team_.ballot(inner), outers = team_.ballot(within && !inner);
      const int before = simt::count_below(team_, inner ? inners : outers);
      if (within) put(inner ? capacity - 1 - inner_ - before : outer_ + before, point);
      inner_ += simt::count_bits(inners);
      outer_ += simt::count_bits(outers);
    }
  }

  /// Whether another cell might not fit, with the padding of both ends.
  METRIKOS_FN bool is_full() const { return inner_ + outer_ > capacity - 4 - cell_size; }

  /// Counts the pairs of the queue and `cell` of `a`, and empties the queue.
  METRIKOS_FN void finish(int cell, bool wraps) {
    if (inner_ + outer_ == 0) return;
    constexpr auto far = static_cast<Real>(-infinity);  // cells are padded with +inf, and inf - inf is NaN
    const Real padding[3] = {far, far, far};
    for (int k = team_.lane(); k < 3; k += team_.lanes()) {
      if (k < (-outer_ & 3)) put(outer_ + k, padding);
      if (k < (-inner_ & 3)) put(capacity - 1 - inner_ - k, padding);
    }
    team_.warp_barrier();
    wraps ? meet_queue<true>(cell) : meet_queue<false>(cell);
    team_.warp_barrier();
    inner_ = outer_ = 0;
    step();
  }

  /// The pairs inside a cell. Each point meets the half of the others that follow it round a ring.
  METRIKOS_FN void add_own_pairs(int cell) {
    const Real* const x = job_.task.a.cell(cell);
    for (int i = team_.lane(); i < cell_size; i += team_.lanes()) {
      const Real point[3] = {x[i], x[cell_size + i], x[2 * cell_size + i]};
      for (int gap = 1; gap < cell_size / 2 + (i < cell_size / 2 ? 1 : 0); ++gap) {
        const int j = (i + gap) % cell_size;
        const Real other[3] = {x[j], x[cell_size + j], x[2 * cell_size + j]};
        const Real apart = scalar::separation<norm, true>(point, other, job_.task.sides);
        if (apart < job_.outer_limits[0]) add_pairs(slot_of(apart), 1);
      }
    }
  }

  METRIKOS_FN int slot_of(Real separation) const {
    const unsigned slot = job_.quick.slot_of(separation, entries_);
    return slot <= edges() ? static_cast<int>(slot) : job_.task.bins.slot_of(separation);
  }

  /// `slot` is below the last edge.
  METRIKOS_FN void add_pairs(int slot, Index pairs) const {
    if (job_.counters > 0 && pairs <= most_at_once) {
      simt::atomic_add(counters_ + slot, static_cast<unsigned>(pairs));
    } else {
      simt::atomic_add(job_.slots + slot, pairs);
    }
  }

  /// Ends a step, in which each lane has added at most `most_at_once` pairs to the 32-bit counters. A team has
  /// at most 256 lanes, so a flush every 512 steps keeps them below 2^32.
  METRIKOS_FN void step() {
    if (++steps_ % 512 != 0) return;
    flush_registers();
    flush_counters(team_.lane(), team_.lanes());
  }

  METRIKOS_FN void flush_registers() {
    unsigned nearer = 0;
    METRIKOS_UNROLL
    for (int e = outer_edges - 1; e >= 0; --e) {
      const unsigned below = simt::warp_reduce(team_, below_[e], [](unsigned a, unsigned b) { return a + b; });
      if (team_.lane() == 0 && below > nearer) add_pairs(job_.quick.edges - 1 - e, below - nearer);
      nearer = below;
      below_[e] = 0;
    }
  }

  /// Other warps may be adding: the minimum with 0 takes a counter's value and clears it in one operation.
  METRIKOS_FN void flush_counters(int first, int stride) const {
    for (int slot = first; slot < job_.counters; slot += stride) {
      const unsigned pairs = simt::atomic_min(counters_ + slot, 0);
      if (pairs > 0) simt::atomic_add(job_.slots + slot, pairs);
    }
  }

 private:
  static constexpr int capacity = 4 * queue_quads;
  static constexpr Index most_at_once = Index{fan} * cell_size * cell_size;

  METRIKOS_FN unsigned edges() const { return job_.quick.edges; }

  METRIKOS_FN void put(unsigned place, const Real (&point)[3]) const {
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) queue_[place / 4].x[axis][place % 4] = point[axis];
  }

  template <bool wraps>
  METRIKOS_FN void separations(const Real (&point)[3], int quad, Real (&apart)[4]) const {
    const Quad<Real> others = queue_[quad];
    METRIKOS_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Real other[3] = {others.x[0][k], others.x[1][k], others.x[2][k]};
      apart[k] = scalar::separation<norm, wraps>(point, other, job_.task.sides);
    }
  }

  /// The sign of a difference takes fewer instructions to count than a comparison does.
  METRIKOS_FN void compare(const Real (&apart)[4]) {
    METRIKOS_UNROLL
    for (int k = 0; k < 4 * outer_edges; ++k)
      below_[k % outer_edges] += word_of(apart[k / outer_edges] - job_.outer_limits[k % outer_edges]) >> 31;
  }

  METRIKOS_FN void look_up(const Real (&apart)[4]) const {
    unsigned slots[4], highest = 0;
    METRIKOS_UNROLL
    for (int k = 0; k < 4; ++k) {
      slots[k] = job_.quick.slot_of(apart[k], entries_);
      highest = greater(highest, slots[k]);
    }
    METRIKOS_UNROLL
    for (const unsigned slot : slots) {
      if (slot < edges()) simt::atomic_add(counters_ + slot, 1);
    }
    if (highest <= edges()) return;
    METRIKOS_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (slots[k] > edges() && apart[k] < job_.outer_limits[0]) add_pairs(job_.task.bins.slot_of(apart[k]), 1);
    }
  }

  /// A warp of 64 holds the cell twice, and its halves take alternate quads.
  template <bool wraps>
  METRIKOS_FN void meet_queue(int cell) {
    const Real* const x = job_.task.a.cell(cell);
    const int first = team_.lane() / cell_size, stride = greater(team_.lanes() / cell_size, 1);
    for (int i = team_.lane() % cell_size; i < cell_size; i += team_.lanes()) {
      const Real point[3] = {x[i], x[cell_size + i], x[2 * cell_size + i]};
      Real apart[4];
      for (int quad = first; 4 * quad < outer_; quad += stride) {
        separations<wraps>(point, quad, apart);
        compare(apart);
      }
      for (int quad = first; 4 * quad < inner_; quad += stride) {
        separations<wraps>(point, queue_quads - 1 - quad, apart);
        look_up(apart);
      }
    }
  }

  const simt::Team& team_;
  const Job<Real>& job_;
  const unsigned* entries_;
  unsigned* counters_;
  Quad<Real>* queue_;
  int outer_ = 0, inner_ = 0;
  unsigned steps_ = 0, below_[outer_edges] = {};
};

}  // namespace metrikos::points::device
