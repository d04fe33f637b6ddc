// The kernels on host arrays. This keeps nanobind and the GPU compiler apart.
#pragma once

#include "metrikos/distributions/evaluate.hpp"

namespace metrikos::python {

/// `values` has one element, or one for each slice along `inputs.axis`.
template <class Real>
void distribution(const distributions::Plan& plan, const Real* p, const Real* q,
                  const distributions::Inputs& inputs, double* values);

template <class Real>
void normalize(const Real* p, const distributions::Inputs& inputs, Real* out);

}  // namespace metrikos::python
