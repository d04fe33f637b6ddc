// One analysis for each of many catalogues, such as mocks, which may share their randoms.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points/analyse.hpp"

namespace metrikos::distributed {

struct Catalogues {
  /// Collective. The sets of one analysis, which last until the next call. The randoms are the same each time.
  using Open = std::function<std::vector<const points::PointReader*>(Index catalogue)>;

  std::vector<std::string> names;
  std::vector<double> sizes;  ///< in any unit that grows as the points do, such as bytes
  double randoms_size = 0;    ///< in that unit
  /// Makes the Open of a group of ranks, which outlives it. The first is for all ranks, and opens catalogue 0
  /// first.
  std::function<Open(const Communicator& ranks)> open_on;
};

/// Collective. All ranks count RR, and then groups of them take the catalogues. Each group holds all the
/// randoms, so it is as large as they need where a node has `ranks_on_node`. Rank 0 gets the results. An error
/// names its catalogue. The steps of `progress_of` are "rr" and "files".
/// Under a checkpoint the groups are single ranks, which take the catalogues in rounds.
std::vector<points::Result> analyse_each(const Communicator& comm, const ExecutionSpace& space,
                                         points::Request request, const Catalogues& catalogues,
                                         int ranks_on_node, const points::ProgressOf& progress_of = {},
                                         Checkpoint* checkpoint = nullptr);

}  // namespace metrikos::distributed
