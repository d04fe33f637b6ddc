// Entropy and divergences of sparse matrices, in time proportional to the stored values.
#pragma once

#include "metrikos/distributions/compute.hpp"

namespace metrikos::distributions {

// These are compute() and compute_along(). They return nothing, or false, unless both inputs are sparse, or one
// is and the other repeats one slice.

std::optional<double> sparse_whole(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
                                   const Inputs& inputs);

bool sparse_along(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
                  const Inputs& inputs, const View<double>& values);

}  // namespace metrikos::distributions
