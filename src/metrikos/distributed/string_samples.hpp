// The string drivers under a DryRun, which must exist. They are collective, and rank 0 passes the whole lists.
#pragma once

#include "metrikos/distributed/strings.hpp"

namespace metrikos::distributed {

struct ScatteredRows {
  std::vector<Index> order;  ///< each row's former index
  bool is_one_list = false;
};

/// Reorders the first list so that any stretch of it is a fair sample, however the file is sorted.
ScatteredRows scatter_rows(strings::Operands& lists);

/// In place of list_matches(), for a grid of such lists. The matches that `take` gets have their former
/// indices.
void sample_matches(const Communicator& comm, StringGrid& grid, const strings::Selection& selection,
                    const Rounds& rounds, const ScatteredRows& scattered,
                    const std::function<void(const std::vector<Match>&)>& take);

/// In place of strings::aligned_scores(). It does not communicate.
std::vector<double> sample_aligned(const ExecutionSpace& space, const strings::Scoring& scoring,
                                   const strings::StringSet& a, const strings::StringSet& b);

}  // namespace metrikos::distributed
