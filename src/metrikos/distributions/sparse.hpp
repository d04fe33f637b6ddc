// Entropy and divergences of sparse matrices, in time that follows the stored values.
#pragma once

#include "metrikos/distributions/arrays.hpp"
#include "metrikos/distributions/operand.hpp"

namespace metrikos::distributions {

// These are as in arrays.hpp.

double compute(const ExecutionSpace& space, const Plan& plan, const Operand& p, const Operand& q,
               const Inputs& inputs, Workspace& workspace);

void compute_along(const ExecutionSpace& space, const Plan& plan, const Operand& p, const Operand& q,
                   const Inputs& inputs, View<double> values, Workspace& workspace);

}  // namespace metrikos::distributions
