// Independent jobs, dealt out to groups of ranks.
#pragma once

#include "metrikos/distributed/communicator.hpp"

namespace metrikos::distributed {

struct Deal {
  std::vector<Index> shared;  ///< the jobs that all ranks do together
  /// The jobs of each group. Group g has the ranks of even_part(ranks, g, groups).
  std::vector<std::vector<Index>> of_group;

  int group_of(int rank, int ranks) const;
};

/// The deal that is expected to end soonest, with at least `least_group` ranks to a job. A job too large for
/// its group is shared, and so are those that would be left over for a few groups while the rest stood idle.
Deal deal_out(const std::vector<double>& costs, int ranks, int least_group = 1);

/// Collective. Calls `body` for each job of this rank's `group`. If it throws InputError, which it must do on
/// the whole group, the other groups stop after their present jobs, and every rank throws it.
void run_dealt_jobs(const Communicator& comm, const Communicator& group, const Deal& deal,
                    const std::function<void(Index job)>& body);

}  // namespace metrikos::distributed
