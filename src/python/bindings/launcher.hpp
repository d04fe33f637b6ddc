// Kokkos starts once, on one device, and takes launches from one thread at a time. Python may call from any
// thread, and may fork.
#pragma once

#include <functional>
#include <optional>

#include "metrikos/core/caller.hpp"

namespace metrikos::python {

/// Runs `kernels`, starting Kokkos first if need be. Calls are serialised, and the caller's current device is
/// left as it is. `array_device` is the GPU that holds the call's arrays; InputError is thrown if Kokkos is on
/// another.
void launch(const std::function<void()>& kernels, std::optional<int> array_device = {},
            const CallLimits& limits = {});

/// Chooses the GPU. Throws InputError if there is no such GPU, or Kokkos has started on another.
void set_device(int device);

/// The GPU that Kokkos has started on, if it has.
std::optional<int> device_in_use();

/// Waits for the call in progress, and finalises Kokkos. Later calls throw.
void shut_down() noexcept;

}  // namespace metrikos::python
