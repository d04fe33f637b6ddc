// Runs a loop's instructions forward from a snapshot, to see the addresses that its next iterations use.
//
// Memory and the vector registers were not sampled. A value from them gets a placeholder: a hash of its origin
// and a seed, which stays constant for as long as the real value would.
#pragma once

#include "metrikos/advise/cpu/x86.hpp"

namespace metrikos::advise {

struct TracedValue {
  std::uint64_t bits = 0;
  bool known = false;  ///< it is the program's real value, not a placeholder
  int source = -1;     ///< the step that computed it
};

/// One instruction's run.
struct Step {
  TracedValue address, result;
  std::vector<TracedValue> inputs;                ///< one for each of its sources
  std::array<int, 2> address_sources = {-1, -1};  ///< of the base and the index
};

/// An instruction on a loop's path.
struct PathEntry {
  int instruction = 0;
  Decoded decoded;
  bool nested = false;             ///< in a deeper loop, which runs an unknown number of times
  double issued = 1, chained = 1;  ///< how often it counts for the ports, and for a chain
};

/// The steps of some iterations, one for each entry of the path in each. Those before `start` stay empty.
std::vector<Step> emulate(const std::vector<PathEntry>& path, std::size_t start, const Snapshot& snapshot,
                          int iterations, std::uint64_t seed);

}  // namespace metrikos::advise
