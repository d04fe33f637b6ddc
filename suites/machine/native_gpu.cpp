#include "launch/gpu.hpp"
#include "machine/overheads.hpp"

namespace metrikos::suites::native {

__global__ void increment(Counter* counters, Index count) {
  if (const Index i = thread_in_grid(); i < count) ++counters[i];
}

/// One block, so the sum needs no clearing.
__global__ void sum_indices(double* sum, Index count) {
  double own = 0;
  for (Index i = thread_in_block(); i < count; i += threads_in_block()) own += static_cast<double>(i);
  own = block_sum(own);
  if (thread_in_block() == 0) *sum = own;
}

__global__ void increment_atomically(Counter* counters, Index mask, Index additions) {
  if (const Index i = thread_in_grid(); i < additions) atomicAdd(&counters[i & mask], Counter{1});
}

void launch_loop(Counter* counters, Index count, const Tuning& /*tuning*/) {
  launch(increment, ceil_div(count, 256), 256, 0, counters, count);
  synchronize();
}

double launch_reduction(Index count, const Tuning& /*tuning*/) {
  auto* const sum = static_cast<double*>(kept_memory(sizeof(double)));
  launch(sum_indices, 1, 256, 0, sum, count);
  return fetch(sum);
}

void add_atomically(Counter* counters, Index mask, Index additions, const Tuning& /*tuning*/) {
  launch(increment_atomically, ceil_div(additions, 256), 256, 0, counters, mask, additions);
  synchronize();
}

}  // namespace metrikos::suites::native
