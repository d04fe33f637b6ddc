// The binnings and the geometry of boxes, for plain floats and doubles.
#pragma once

#include "metrikos/numerics/scalar_lanes.hpp"
#include "metrikos/points/grid.hpp"

namespace metrikos::scalar {
#include "metrikos/points/geometry-inl.hpp"
}  // namespace metrikos::scalar
