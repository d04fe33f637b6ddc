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

  /// One thread for each CPU that falls to this rank.
  int default_threads() const;
};

/// Collective on the first call, which must come before OpenMP threads are bound.
const Placement& placement();

}  // namespace metrikos::distributed
