// Finds a rank's neighbours, and shares the pairs that cross to each so that the ranks' work evens out.
#pragma once

#include <array>

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points/counter.hpp"

namespace metrikos::distributed {

/// A cell of one of a forest's trees.
template <class Real>
struct ForestCell {
  const points::Tree<Real>* tree;
  Index cell;
  int patch;

  Index size() const { return tree->points_in({cell, cell + 1}); }
};

/// The pairs of this rank's part of one set with a neighbour's part of the other set, or of the same set.
///
/// Each side's halo is its cells within range of the other's bounding box. One side, as a rule that with the
/// larger halo, splits it. It gives some cells away, for the other side to count against its own tree, and
/// counts those that it keeps against the other's halo.
template <class Real>
struct Border {
  int rank;
  const points::Forest<Real>* forest;  ///< this rank's side
  points::Bounds<Real> other_bounds;
  bool splits = false;
  Index sent = 0, kept = 0, received = 0;  ///< in points
};

/// The cells of this rank's halo in the order of their trees, except that those that are not full come last.
template <class Real>
std::vector<ForestCell<Real>> halo_of(const Border<Real>& border, const points::Counter<Real>& counter);

/// Collective. `b` is `a` for the pairs of one set. All ranks list their borders in one common order, in which
/// each has a different partner at a time.
///
/// A rank estimates its work from samples of its trees and of its neighbours' halos, with half of each border's
/// pairs. A few steps of diffusion then move pairs to the neighbours that have less.
template <class Real>
std::vector<Border<Real>> share_borders(const Communicator& comm, const ExecutionSpace& space,
                                        const points::Plan& plan, const points::Counter<Real>& counter,
                                        const points::Forest<Real>& a, const points::Forest<Real>& b);

}  // namespace metrikos::distributed
