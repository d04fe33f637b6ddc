// Which GPU the module runs on.
#pragma once

#include <optional>

namespace metrikos::python {

struct DeviceHints {
  int count;                            ///< of the GPUs visible
  int current = 0;                      ///< the calling thread's
  std::optional<int> setting = {};      ///< from set_device()
  std::optional<int> first_array = {};  ///< where the first call's array lies
};

/// The first of: the setting, METRIKOS_DEVICE, KOKKOS_DEVICE_ID, the first array's device, a launcher's
/// node-local rank modulo the count, and the current device. Throws InputError for a setting that names no
/// visible GPU, or that contradicts KOKKOS_DEVICE_ID.
int choose_device(const DeviceHints& hints);

}  // namespace metrikos::python
