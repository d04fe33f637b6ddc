// Where each rank runs.
#pragma once

#include <string>
#include <vector>

namespace metrikos::distributed {

struct Placement {
  std::string host;
  int local_rank = 0, local_size = 1;  ///< among the ranks of this host
  std::vector<int> cpus;               ///< those that the launcher allowed this rank
  int sharers = 1;                     ///< ranks, this one included, that may use any of them
  int cores = 1;                       ///< physical cores under those CPUs, which are hardware threads
  int core_sharers = 1;                ///< ranks, this one included, that may use any of those cores

  /// One thread for each core that falls to this rank.
  int default_threads() const;
};

/// Collective on the first call, which must come before OpenMP threads are bound.
const Placement& placement();

/// Gives this thread back the CPUs that the process started with. With OMP_PROC_BIND set, the OpenMP runtime
/// binds it to one as it loads, and a program that it starts would inherit that.
void unbind_thread();

/// Collective. A warning that names the ranks' instruction sets if they differ, or else an empty string.
std::string mixed_isa_warning();

}  // namespace metrikos::distributed
