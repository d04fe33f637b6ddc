// The slices of dense arrays of any element type and strides, which are read in place where they can be.
#pragma once

#include "metrikos/distributions/backend.hpp"
#include "metrikos/distributions/inputs.hpp"

namespace metrikos::distributions {

/// compute_along() for two dense inputs.
void dense_along(const Backend& backend, const Plan& plan, const AnyArray& p, const AnyArray& q,
                 const Inputs& inputs, const View<double>& values);

/// Whether the spans of memory that two arrays lie in meet.
bool overlap(const AnyArray& a, const AnyArray& b);

/// Both arrays in row-major order. One that is already so is not copied.
std::pair<AnyArray, AnyArray> packed_pair(const Backend& backend, const AnyArray& p, const AnyArray& q);

}  // namespace metrikos::distributions
