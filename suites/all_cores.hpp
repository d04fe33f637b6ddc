// The references are slow by design, so they use all of a rank's cores, in a GPU build too.
#pragma once

#include "metrikos/core/host_tasks.hpp"

namespace metrikos::suites {

/// Calls `body(i)` for each i below `count`, and waits.
inline constexpr auto on_all_cores = [](Index count, const auto& body) {
  const Index parts = lesser(count, Index{32} * HostExecutionSpace().concurrency());
  for_each_on_host("metrikos::suites::reference", parts, [&](Index part) {
    for (Index i = count * part / parts; i < count * (part + 1) / parts; ++i) body(i);
  });
};

}  // namespace metrikos::suites
