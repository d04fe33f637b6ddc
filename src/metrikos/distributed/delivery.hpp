// Moves points to the ranks of their regions.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/distributed/regions.hpp"

namespace metrikos::distributed {

/// Collective. Leaves each rank with the points of its region, and their weights and patch numbers. A few ranks
/// send them directly. Many pass them down the levels of the regions, with one collective and about twice the
/// cube root of the ranks in messages for each. On the way a part's points are spread evenly over its ranks,
/// wherever they started.
template <class Real>
void deliver(const Communicator& comm, const ExecutionSpace& space, const points::Plan& plan,
             const Regions& regions, std::vector<points::PointSet<Real>>& sets);

}  // namespace metrikos::distributed
