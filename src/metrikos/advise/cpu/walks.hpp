// From a loop's accesses to the patterns that they make.
#pragma once

#include "metrikos/advise/cpu/accesses.hpp"

namespace metrikos::advise {

/// Fills the walks and the footprint.
void find_walks(std::vector<Access> accesses, const std::vector<Snapshot>& snapshots, LoopData& data);

/// The bytes that addresses cover. A gap that is far wider than most lies between two arrays, and is not
/// counted.
double footprint_of(std::vector<SampledAddress> seen);

/// The value at this share of the sorted order, without interpolation. `values` must not be empty.
double quantile(std::vector<double> values, double share);

inline double distance(const SampledAddress& from, const SampledAddress& to) {
  return static_cast<double>(static_cast<std::int64_t>(to.address - from.address));
}

}  // namespace metrikos::advise
