#include "metrikos/points/context.hpp"

#include "metrikos/core/isa.hpp"
#include "metrikos/points/backend.hpp"

namespace metrikos::points {
namespace {

const Ranks one_rank;

}  // namespace

Context::Context(const ExecutionSpace& space, Workspace& workspace)
    : space(space),
      workspace(workspace),
      ranks(&one_rank),
      backends_(METRIKOS_CHOOSE_BACKEND(std::tuple(&cpu::backend<float>(), &cpu::backend<double>()),
                                        std::tuple(&device::backend<float>(), &device::backend<double>()))) {}

Context Context::alone() const {
  Context local(space, workspace);
  local.backends_ = backends_;
  return local;
}

}  // namespace metrikos::points
