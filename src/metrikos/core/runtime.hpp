// Starting Kokkos, and what it runs on, for code that does not include Kokkos itself.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "metrikos/core/gpu_memory.hpp"

namespace metrikos {

struct RuntimeInfo {
  std::string backend, kokkos_version;
  int threads = 1;     ///< on the host
  std::string device;  ///< name, bus address and driver; empty on a CPU
  GpuMemory device_memory;
};

/// `threads` applies unless OMP_NUM_THREADS or one of Kokkos's `flags` says otherwise; 0 leaves it to Kokkos.
/// The device is `local_rank` modulo the devices visible, unless KOKKOS_DEVICE_ID or a flag names one. Throws
/// InputError on a GPU build with no GPU.
void start_runtime(int threads, int local_rank, const std::vector<std::string>& flags);

/// Lets a second thread launch kernels, one thread at a time. It makes the device current on that thread.
void adopt_runtime();

void stop_runtime();

const RuntimeInfo& runtime_info();

enum class GpuKind { none, cuda, hip };

/// What this build runs on. This and the next two may be called before start_runtime().
GpuKind gpu_kind();

/// The GPUs visible: 0 on a CPU build. Throws InputError on a GPU build with no GPU.
int device_count();

/// The calling thread's current GPU, or -1 on a CPU build. It creates no context on that GPU.
int current_device();

/// The CUDA or HIP stream of the default execution space, or 0 on a CPU build.
std::uintptr_t default_stream();

/// A Kokkos Tools region that lasts for this scope.
class ToolsRegion {
 public:
  explicit ToolsRegion(const std::string& name);
  ~ToolsRegion();
  ToolsRegion(const ToolsRegion&) = delete;
  ToolsRegion& operator=(const ToolsRegion&) = delete;
};

}  // namespace metrikos
