// Divides space among the ranks by estimated work.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::distributed {

/// Cuts space by recursive bisection of a sample. A sampled point's weight is its estimated number of
/// neighbours, so a rank in a cluster gets fewer points.
template <class Real>
class Regions {
 public:
  /// Collective. `reach` is the largest distance that is counted.
  Regions(const Communicator& comm, const points::Points<Real>& own, double reach);

  /// Collective. Leaves each rank with the points of its region.
  void deliver(points::Points<Real>& own) const;

 private:
  struct Sample {
    points::Point<Real> point;
    double weight;
  };
  struct Cut {
    int axis = 0;
    Real at = 0;
  };
  using Samples = typename std::vector<Sample>::iterator;

  static void weigh(std::vector<Sample>& samples, double reach, double points_each);
  void bisect(Samples first, Samples end, Range ranks);

  const Communicator& comm_;
  std::vector<Cut> cuts_;  ///< indexed by the first rank above the cut
};

}  // namespace metrikos::distributed
