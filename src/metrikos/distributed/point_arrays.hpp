// The arrays of a PointSet, for the code that moves points between ranks.
#pragma once

#include "metrikos/points/tree.hpp"

namespace metrikos::distributed {

/// Calls `body` with the sets' points, and then with any weights and patch numbers that the plan gives them.
template <class Body, class... Set>
void for_each_array(const points::Plan& plan, const Body& body, Set&... sets) {
  body(sets.points...);
  if (plan.weighted) body(sets.weights...);
  if (plan.patches > 0) body(sets.patches...);
}

template <class Real>
points::PointSet<Real> allocate_set(const points::Plan& plan, Index size) {
  return points::PointSet<Real>::allocate(size, plan.weighted, plan.patches > 0);
}

}  // namespace metrikos::distributed
