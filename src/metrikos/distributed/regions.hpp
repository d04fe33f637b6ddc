// Divides space among the ranks by estimated work.
#pragma once

#include "metrikos/distributed/halves.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::distributed {

/// A plane normal to an axis. What lies below it goes to the lower half of a group of ranks.
struct Cut {
  int axis = 0;
  double at = 0;
};

/// Cuts space by recursive bisection of a sample. A sampled point's weight is its estimated number of
/// neighbours, so a rank in a cluster gets fewer points. The sample stays spread over the ranks, and a rank
/// learns only the cuts of its own groups.
template <class Real>
class Regions {
 public:
  /// Collective. `reach` is the largest distance that is counted.
  Regions(const Communicator& comm, const points::Points<Real>& own, double reach);

  /// Collective. Leaves each rank with the points of its region, and their weights and patch numbers.
  void deliver(const points::Plan& plan, points::PointSet<Real>& own) const;

 private:
  Halves halves_;
  std::vector<Cut> cuts_;  ///< one for each group
};

}  // namespace metrikos::distributed
