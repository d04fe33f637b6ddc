// The RR that an HDF5 output keeps for later runs.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points/random_pairs.hpp"

namespace metrikos::io {

/// The datasets of RandomPairs::packed(), and of the sums of weights if there are any.
constexpr const char *rr_record = "rr_record", *rr_record_weighted = "rr_record_weighted";

/// Collective. Rank 0 reads it. Throws InputError for a file that has none.
points::RandomPairs read_stored_rr(const std::string& path, const Communicator& ranks);

}  // namespace metrikos::io
