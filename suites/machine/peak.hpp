#pragma once

#include "metrikos/numerics/scalar_lanes.hpp"

namespace metrikos::scalar {
#include "machine/peak-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::suites {

/// Uses the machine's best instruction set, whichever the kernels use. Returns the multiply-adds that were
/// done.
template <class Real>
double multiply_adds(Real factor, int steps);

}  // namespace metrikos::suites
