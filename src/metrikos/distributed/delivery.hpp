// Moves points to the ranks of their regions.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/distributed/regions.hpp"

namespace metrikos::distributed {

/// Collective. Leaves each rank with the points of its region, and their weights and patch numbers. They pass
/// down the levels of the regions, with one collective for each, until the parts have so few ranks that they
/// can go directly. On the way a part's points are spread evenly over its ranks, wherever they started.
template <class Real>
void deliver(const Communicator& comm, const ExecutionSpace& space, const points::Plan& plan,
             const Regions& regions, std::vector<points::PointSet<Real>>& sets);

}  // namespace metrikos::distributed
