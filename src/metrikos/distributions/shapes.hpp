// The two shapes of each kernel: vector loops for a CPU, in cpu/, and teams for a GPU, in device/.
// The inputs are checked, not empty, and already swapped if the plan says so.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/distributions/axis_pass.hpp"

namespace metrikos::distributions {

/// Elements of one distribution, from the global index `first`.
template <class Real>
struct Stretch {
  const Real *p, *q;
  Index size, first;
};

namespace cpu {

template <class Real>
Partial partial(const ExecutionSpace& space, const Pass& pass, const Stretch<Real>& input);

/// Writes every slice's value. Returns the key of the first flaw, or no_flaw.
template <class Real>
Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass<Real>& pass);

}  // namespace cpu

namespace simt {

template <class Real>
Partial partial(const ExecutionSpace& space, Workspace& workspace, const Pass& pass,
                const Stretch<Real>& input);

template <class Real>
Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass<Real>& pass);

}  // namespace simt
}  // namespace metrikos::distributions
