// Gives each point its patch: the region of a jackknife that it is in, numbered from 0.
#pragma once

#include "metrikos/points/context.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// Collective. The sets' `patches` hold the user's labels, which are replaced by their ranks among all that
/// occur. Returns how many do. Throws InputError for fewer than 2 or more than most_patches, or one with no
/// randoms.
template <class Real>
Index number_patches(const Context& context, std::vector<PointSet<Real>>& sets);

/// Collective. Cuts space into the plan's number of patches, each with about as many of the last set's points.
/// On the sky, or about the midpoint, it cuts by direction alone. The cuts do not depend on how the ranks share
/// the points.
template <class Real>
void find_patches(const Context& context, const Plan& plan, std::vector<PointSet<Real>>& sets);

}  // namespace metrikos::points
