// The points that a rank needs from its neighbours, to count the pairs that cross between their regions.
#pragma once

#include <array>

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points/counter.hpp"

namespace metrikos::distributed {

/// A rank is sent the points of the second set that are within the last edge of its part of the first. Only
/// neighbours exchange messages. Halos come in waves of about half of the points that a rank has, so memory
/// stays bounded when every rank is a neighbour, as it is for bins that span the set. The next wave travels
/// while one is counted.
///
/// Within one set either rank could count a pair, so they share. One of the two, the leader, receives the
/// other's even cells. The other receives the leader's halo, and counts it against its own odd cells.
template <class Real>
class Halos {
 public:
  /// The points of a wave: those to count against all of this rank's cells, and against its odd cells.
  using Wave = std::array<points::PointSet<Real>, 2>;

  /// Collective. Starts the first wave. `second` is `first` for the pairs of one set.
  Halos(const Communicator& comm, const points::Plan& plan, const points::Counter<Real>& counter,
        const points::Forest<Real>& first, const points::Forest<Real>& second);

  bool done() const { return neighbours_done_ == neighbours_.size(); }
  double fraction_done() const {
    return static_cast<double>(neighbours_done_) / static_cast<double>(neighbours_.size());
  }
  /// Makes MPI progress on the wave in flight. Call it now and then while counting.
  void advance() { transfers_.advance(); }
  /// Waits for a wave, and starts the next. Every rank must call it until done().
  Wave next();

 private:
  /// The ranks some step above and below this one, or -1 for one that is too far away in space.
  struct Neighbours {
    int to, from;
    Index sent = 0, received = 0;  ///< in points
  };

  bool leads(int other) const;
  /// Calls `take(tree, patch, cell)` for each cell that the rank `to` needs.
  template <class Take>
  void visit(int to, const Take& take) const;
  /// Calls `take(cell)` for those under the `fan` sibling nodes from `first`.
  template <class Take>
  void visit(int to, const points::Tree<Real>& tree, int level, Index first, const Take& take) const;
  /// Calls `move(items)` with the place of item `first` in each array that the set carries.
  template <class Move>
  void for_each_array(points::PointSet<Real>& set, Index first, const Move& move) const;
  void start_wave();

  const Communicator& comm_;
  const points::Counter<Real>& counter_;
  const points::Forest<Real>& second_;
  bool same_, weighted_, patched_;
  std::vector<std::array<points::Bounds<Real>, 2>>
      bounds_;  ///< the bounding box of each rank's part of each set
  std::vector<Neighbours> neighbours_;
  std::size_t neighbours_started_ = 0, neighbours_done_ = 0;
  points::PointSet<Real> outgoing_;
  Wave incoming_;
  Transfers transfers_;  ///< last, so that it is destroyed before its buffers
};

}  // namespace metrikos::distributed
