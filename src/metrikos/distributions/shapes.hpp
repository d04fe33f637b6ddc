// The two shapes of each kernel: vector loops for a CPU, in cpu/, and teams for a GPU, in device/.
// The inputs are checked, not empty, and already swapped if the plan says so.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/distributions/axis_pass.hpp"
#include "metrikos/distributions/panels.hpp"

namespace metrikos::distributions {

namespace cpu {

Partial partial(const ExecutionSpace& space, const Pass& pass, const Stretch& input);

/// Writes every slice's value. Returns the key of the first flaw, or no_flaw.
Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass& pass);

void prepare(const ExecutionSpace& space, const Preparation& rows);

void multiply(const ExecutionSpace& space, const PairwisePass& pass);

}  // namespace cpu

namespace simt {

Partial partial(const ExecutionSpace& space, Workspace& workspace, const Pass& pass, const Stretch& input);

Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass& pass);

void prepare(const ExecutionSpace& space, Workspace& workspace, const Preparation& rows);

void multiply(const ExecutionSpace& space, Workspace& workspace, const PairwisePass& pass);

}  // namespace simt

// In the shape that the current instruction set asks for. The first two swap the inputs themselves.

Partial partial(const ExecutionSpace& space, const Pass& pass, Stretch input, Workspace& workspace);

Index along(const ExecutionSpace& space, Workspace& workspace, AxisPass pass);

void prepare(const ExecutionSpace& space, Workspace& workspace, const Preparation& rows);

void multiply(const ExecutionSpace& space, Workspace& workspace, const PairwisePass& pass);

}  // namespace metrikos::distributions
