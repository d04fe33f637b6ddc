// Reading a rank's share of an array of points.
#pragma once

#include "metrikos/distributed/world.hpp"
#include "metrikos/io/array.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::io {

/// A seeded choice of points, the same for any number of ranks.
struct Subsample {
  Index size;
  std::uint64_t seed, stream;
};

/// Collective. Throws InputError unless a frame's points are in order of their ids, as a list of weights
/// assumes.
void require_order(Array& ids, const Communicator& ranks);

/// Lists with a number for each point. Either may be null.
struct Carried {
  const Array *weights = nullptr, *regions = nullptr;
};

/// Collective. The array is N x 3, or N x 2 for points in the plane z = 0. They are admitted for the plan. If
/// that is weighted, points with no weights weigh 1. Throws InputError for another shape or a bad number.
template <class Real>
points::PointSet<Real> read_points(const Array& array, const points::Plan& plan, const Carried& carried = {},
                                   const std::optional<Subsample>& sample = {},
                                   const Communicator& ranks = world());

}  // namespace metrikos::io
