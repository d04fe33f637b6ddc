// The periodic images of points in a triclinic box.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/points/lattice.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points {

void wrap_into(const ExecutionSpace& space, const TiltedBox& box, PointSet<double>& set);

/// Those within reach of the cell, under the box's shifts(), each with its point's weight and patch. The points
/// must have been wrapped.
PointSet<double> images_of(const ExecutionSpace& space, const TiltedBox& box, const PointSet<double>& set);

}  // namespace metrikos::points
