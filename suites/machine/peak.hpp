#pragma once

#include "metrikos/numerics/scalar_lanes.hpp"

namespace metrikos::scalar {
#include "machine/peak-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::suites {

/// On the current instruction set. Returns the multiply-adds that were done.
template <class Real>
double multiply_adds(Real factor, int steps);

}  // namespace metrikos::suites
