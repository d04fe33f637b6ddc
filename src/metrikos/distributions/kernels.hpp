// Entropy and divergences of Views. Real is float or double. For entropy, pass p as q too.
// A Workspace, where one is given, keeps the temporary buffers for the next call.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/distributions/evaluate.hpp"

namespace metrikos::distributions {

template <class Real>
using Weights = View<const Real>;

/// One pass over a part of the input that starts at the global index `first`, a multiple of block_size.
template <class Real>
Partial partial(const ExecutionSpace& space, const Pass& pass, Weights<Real> p, Weights<Real> q,
                Index first = 0, Workspace* workspace = nullptr);

/// The metric of all elements as one distribution.
template <class Real>
double compute(const ExecutionSpace& space, const Plan& plan, Weights<Real> p, Weights<Real> q,
               const Inputs& inputs, Workspace* workspace = nullptr);

/// The metric of each slice along `axis` of a row-major array of shape `inputs.shape`.
template <class Real>
void compute_along(const ExecutionSpace& space, const Plan& plan, Weights<Real> p, Weights<Real> q,
                   const Inputs& inputs, std::size_t axis, View<double> values, Workspace* workspace = nullptr);

/// out = p / sum p.
template <class Real>
void normalize(const ExecutionSpace& space, Weights<Real> p, const Inputs& inputs, View<Real> out,
               Workspace* workspace = nullptr);

/// out = p / total. It does not wait for the device.
template <class Real>
void divide(const ExecutionSpace& space, Weights<Real> p, const Total& total, View<Real> out);

}  // namespace metrikos::distributions
