// What NVIDIA's instructions do, and which of them caused each stall.
#pragma once

#include "metrikos/advise/profile.hpp"

namespace metrikos::advise {

enum class Unit { global, local, shared, texture, fp64, special, barrier, other };

struct Blame {
  Unit unit = Unit::other;
  double active = 0;      ///< samples in which it issued, or was ready to
  double dependency = 0;  ///< others waited for its result
  double other = 0;       ///< it filled a queue, was a barrier, or stalled for a reason of its own
  double stalls() const { return dependency + other; }
};

/// Every sample of the kernel, moved from the instruction that waited to those that made it wait.
std::vector<Blame> blame_stalls(const Routine& routine);

}  // namespace metrikos::advise
