// The rules for a CPU.
#pragma once

#include <deque>

#include "metrikos/advise/cpu/accesses.hpp"

namespace metrikos::advise {

struct MemoryVerdict {
  std::vector<Suggestion> suggestions;
  double floor = 0;        ///< the share of the loop's time that its memory accesses alone would take
  std::string limit;       ///< what sets that
  bool explained = false;  ///< it waits for memory, so faster arithmetic would not show
  double scaling = 0;      ///< the bandwidth of all the program's threads over the loop's; 0 if it is no limit
};

MemoryVerdict judge_memory(const Profile& profile, const HotLoop& loop);

/// Each estimate is capped by what `memory` allows.
std::vector<Suggestion> judge_instructions(const Profile& profile, const HotLoop& loop,
                                           const MemoryVerdict& memory);

/// A suggestion for each loop in which threads contend for a cache line while they use different bytes of it.
std::map<const HotLoop*, Suggestion> find_false_sharing(const Profile& profile,
                                                        const std::deque<HotLoop>& loops);

/// One suggestion, or none, for the loops that follow each other over the same arrays and could be one loop.
std::vector<Suggestion> find_fusion(const Profile& profile, const std::deque<HotLoop>& loops);

/// For a profile with many short Kokkos kernels or fences.
Suggestion judge_launches(const Profile& profile);

}  // namespace metrikos::advise
