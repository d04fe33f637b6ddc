// The formulas for one lane: a GPU thread, or the scalar CPU path.
#pragma once

#include "metrikos/distributions/pass.hpp"
#include "metrikos/numerics/scalar_lanes.hpp"

namespace metrikos::scalar {
#include "metrikos/distributions/formulas-inl.hpp"
}
