// Reading a rank's share of an N x 3 array.
#pragma once

#include "metrikos/io/array.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::io {

/// A seeded choice of points, the same for any number of ranks.
struct Subsample {
  Index size;
  std::uint64_t seed, stream;
};

/// Collective. The points are admitted for the plan. Throws InputError for another shape or a bad coordinate.
template <class Real>
points::Points<Real> read_points(const Array& array, const points::Plan& plan,
                                 const std::optional<Subsample>& sample = {});

}  // namespace metrikos::io
