// Entropy and divergences of dense or sparse inputs. Both have the shape `inputs.shape`, and lie where the
// kernels can read them. For entropy, q is p.
#pragma once

#include "metrikos/distributions/backend.hpp"
#include "metrikos/distributions/passes/whole.hpp"

namespace metrikos::distributions {

/// The metric of all elements as one distribution.
double compute(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
               const Inputs& inputs);

/// The same for elements that lie in one run.
double compute(const Backend& backend, const Plan& plan, const Segment& input, const Inputs& inputs);

/// The metric of each slice along `inputs.axis` and `inputs.more_axes`, in row-major order.
void compute_along(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
                   const Inputs& inputs, const View<double>& values);

/// out = p / sum p. Real is float or double.
template <class Real>
void normalize(const Backend& backend, View<const Real> p, const Inputs& inputs, View<Real> out);

/// out = p / total. It does not wait for the device.
template <class Real>
void divide(const ExecutionSpace& space, View<const Real> p, const Total& total, View<Real> out);

}  // namespace metrikos::distributions
