// Starting Kokkos, and what it runs on, for code that does not include Kokkos itself.
#pragma once

#include <string>
#include <vector>

namespace metrikos {

struct RuntimeInfo {
  std::string backend, kokkos_version;
  int threads = 1;     ///< on the host
  std::string device;  ///< name, bus address and driver; empty on a CPU
  double device_cache_bytes = 0;
  double device_bandwidth = 0;  ///< nominal, in bytes a second, from the memory's clock and bus width
};

/// `threads` applies unless OMP_NUM_THREADS or one of Kokkos's `flags` says otherwise; 0 leaves it to Kokkos.
/// The device is the node-local rank modulo the devices visible. Throws InputError on a GPU build with no GPU.
void start_runtime(int threads, int local_rank, const std::vector<std::string>& flags);

/// Lets a second thread launch kernels, one thread at a time.
void adopt_runtime();

void stop_runtime();

const RuntimeInfo& runtime_info();

}  // namespace metrikos
