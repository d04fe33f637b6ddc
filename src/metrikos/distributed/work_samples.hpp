// Estimates where in space the work of a pair count lies.
#pragma once

#include <array>

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::distributed {

/// Work is measured in pairs. Moving, sorting and visiting a point takes about as long as counting this many.
constexpr Index pairs_per_point = 100;

/// A sampled point, with the work of the points that it stands for.
struct WorkSample {
  std::array<double, 3> x;
  Index work;
};

/// Collective. This rank's part of a sample of all the sets, which are as for Decomposition::divide(). A
/// point's work is its own cost and half of its pairs. Pairs of equal points are left out, since the kernels
/// count them a box at a time.
template <class Real>
std::vector<WorkSample> sample_work(const Communicator& comm, const points::Plan& plan,
                                    const std::vector<points::PointSet<Real>>& sets, bool with_images);

}  // namespace metrikos::distributed
