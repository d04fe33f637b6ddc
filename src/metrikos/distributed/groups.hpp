// The groups that the ranks' matches form together.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/strings/groups.hpp"

namespace metrikos {

/// Collective. For each of the `n` rows of a whole list, the first row that the matches of all ranks connect it
/// with. Every rank passes the same `n`, and gets all rows. Fewer than `n` links leave a rank, however many
/// matches it has.
std::vector<Index> groups(const Communicator& comm, const std::vector<strings::Match>& own, Index n);

}  // namespace metrikos
