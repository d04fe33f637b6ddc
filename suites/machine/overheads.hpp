// The costs that do not grow with a kernel's work, in Kokkos and in the back end's own terms. Each call waits
// for the device. The pointers are in the kernels' memory.
#pragma once

#include "launch/tuning.hpp"

namespace metrikos::suites {

using Counter = unsigned long long;

namespace portable {
/// Launches one small loop, which adds 1 to each counter.
void launch_loop(Counter* counters, Index count, const Tuning& tuning);
/// Launches one small reduction, which sums the numbers below `count`.
double launch_reduction(Index count, const Tuning& tuning);
/// Addition i goes to counter i & mask.
void add_atomically(Counter* counters, Index mask, Index additions, const Tuning& tuning);
}  // namespace portable

namespace native {
void launch_loop(Counter* counters, Index count, const Tuning& tuning);
double launch_reduction(Index count, const Tuning& tuning);
void add_atomically(Counter* counters, Index mask, Index additions, const Tuning& tuning);
}  // namespace native

}  // namespace metrikos::suites
