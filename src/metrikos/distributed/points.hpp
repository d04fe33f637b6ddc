// Pair counts of points that are spread over the ranks.
#pragma once

#include "metrikos/points/kernels.hpp"

namespace metrikos::distributed {

/// Collective; every rank gets the counts. Each brings any share of the admitted points. The time spent moving
/// points and waiting is added to `communication`.
template <class Real>
points::Counts pair_counts(const points::Plan& plan, points::Points<Real> a,
                           std::optional<points::Points<Real>> b, double& communication,
                           const points::Progress& progress = {});

}  // namespace metrikos::distributed
