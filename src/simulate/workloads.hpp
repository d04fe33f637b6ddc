// The suites' tuned cases, on inputs that each rank makes for itself.
#pragma once

#include "metrikos/bench/case.hpp"
#include "metrikos/distributed/communicator.hpp"

namespace metrikos::simulate {

/// Collective. Calls `measure` with each of the suite's groups, which has one case. `size` is that of the whole
/// input, and `data` the kind of strings or points.
void for_each_group(const Communicator& comm, const std::string& suite, Index size, const std::string& data,
                    const std::function<void(const bench::Group&)>& measure);

}  // namespace metrikos::simulate
