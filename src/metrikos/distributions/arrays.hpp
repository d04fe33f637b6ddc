// Entropy and divergences of arrays of any element type and strides, which are read in place where they can be.
// Both inputs have the shape `inputs.shape`, and lie where the kernels can read them. For entropy, q is p.
#pragma once

#include "metrikos/core/array.hpp"
#include "metrikos/distributions/kernels.hpp"

namespace metrikos::distributions {

/// The metric of all elements as one distribution.
double compute(const ExecutionSpace& space, const Plan& plan, const AnyArray& p, const AnyArray& q,
               const Inputs& inputs, Workspace& workspace);

/// The metric of each slice along `inputs.axis` and `inputs.more_axes`, in row-major order.
void compute_along(const ExecutionSpace& space, const Plan& plan, const AnyArray& p, const AnyArray& q,
                   const Inputs& inputs, View<double> values, Workspace& workspace);

}  // namespace metrikos::distributions
