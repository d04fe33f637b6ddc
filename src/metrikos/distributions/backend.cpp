#include "metrikos/distributions/backend.hpp"

#include "metrikos/core/isa.hpp"

namespace metrikos::distributions {

Backend::Backend(const ExecutionSpace& space, Workspace& workspace)
    : space(space), workspace(workspace), kernels_(METRIKOS_CHOOSE_BACKEND(cpu::kernels, device::kernels)) {}

Partial Backend::partial(const Pass& pass, Segment input) const {
  if (pass.first_block_only) input.size = input.first == 0 ? lesser(block_size, input.size) : 0;
  if (input.size == 0) return {};
  if (pass.swapped) std::swap(input.p, input.q);
  return kernels_.partial(*this, pass, input);
}

PassSums Backend::whole(const Pass& pass, Segment input) const {
  if (input.size > block_size) return partial(pass, input).rounded();
  if (pass.swapped) std::swap(input.p, input.q);
  return kernels_.one_block(*this, pass, input);
}

Index Backend::along(AxisPass pass) const {
  if (pass.plan.swapped) {
    std::swap(pass.p, pass.q);
    std::swap(pass.p_strides, pass.q_strides);
  }
  return kernels_.along(*this, pass);
}

}  // namespace metrikos::distributions
