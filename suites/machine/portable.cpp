#include "machine/overheads.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos::suites::portable {

void launch_loop(Counter* counters, Index count, const Tuning& /*tuning*/) {
  Kokkos::parallel_for(
      "portable::launch", RangePolicy(0, count), KOKKOS_LAMBDA(Index i) { ++counters[i]; });
  Kokkos::fence();
}

double launch_reduction(Index count, const Tuning& /*tuning*/) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "portable::reduce", RangePolicy(0, count),
      KOKKOS_LAMBDA(Index i, double& own) { own += static_cast<double>(i); }, sum);
  return sum;
}

void add_atomically(Counter* counters, Index mask, Index additions, const Tuning& /*tuning*/) {
  Kokkos::parallel_for(
      "portable::atomics", RangePolicy(0, additions),
      KOKKOS_LAMBDA(Index i) { Kokkos::atomic_add(&counters[i & mask], Counter{1}); });
  Kokkos::fence();
}

}  // namespace metrikos::suites::portable
