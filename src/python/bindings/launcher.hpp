// Kokkos takes launches from one thread at a time; Python calls from any, and forks.
#pragma once

#include <functional>

namespace metrikos::python {

/// Runs `kernels`, starting Kokkos first if need be. Calls take turns.
void launch(const std::function<void()>& kernels);

}  // namespace metrikos::python
