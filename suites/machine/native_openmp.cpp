#include "machine/overheads.hpp"

namespace metrikos::suites::native {

void launch_loop(Counter* counters, Index count, [[maybe_unused]] const Tuning& tuning) {
#pragma omp parallel for schedule(static) num_threads(tuning.threads)
  for (Index i = 0; i < count; ++i) ++counters[i];
}

double launch_reduction(Index count, [[maybe_unused]] const Tuning& tuning) {
  double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) num_threads(tuning.threads)
  for (Index i = 0; i < count; ++i) sum += static_cast<double>(i);
  return sum;
}

void add_atomically(Counter* counters, Index mask, Index additions, [[maybe_unused]] const Tuning& tuning) {
#pragma omp parallel for schedule(static) num_threads(tuning.threads)
  for (Index i = 0; i < additions; ++i) {
#pragma omp atomic
    ++counters[i & mask];
  }
}

}  // namespace metrikos::suites::native
