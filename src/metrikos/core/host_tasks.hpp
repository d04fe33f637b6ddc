// Shares tasks among the host's threads, within the caller's limits.
//
// Kokkos launches them, with one exception. Each launch of Kokkos 3 wakes its whole pool, which is wrong for a
// small call, and for a caller who has set the number of threads.
#pragma once

#include <functional>
#include <vector>

#include "metrikos/core/caller.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos {

/// The threads that the host's part of a call may use.
int host_threads(const ExecutionSpace& space);

/// Calls `body(task)` for each task under a dynamic schedule, and waits for all. A task's own launches stay on
/// its thread. Throws Interrupted if the caller asked to stop, so a long body may return early once
/// call_limits().must_stop().
void for_each_on_host(const ExecutionSpace& space, const char* label, Index tasks,
                      const std::function<void(Index)>& body);

/// The same on the default instance.
inline void for_each_on_host(const char* label, Index tasks, const std::function<void(Index)>& body) {
  for_each_on_host(ExecutionSpace(), label, tasks, body);
}

/// A static schedule outside Kokkos, for tasks that stream through memory. Calls `body(k, task)`, where thread
/// k takes the k-th of `threads` runs of tasks.
void for_runs_on_own_threads(const ExecutionSpace& space, const char* label, int threads, Index tasks,
                             const std::function<void(int, Index)>& body);

/// Calls `body(task, sum)` for each task, and returns the threads' sums merged. `T` is as for Merge. The
/// schedule is static, so each thread reads the pages that it touched first.
template <class T, class Body>
T reduce_on_host(const ExecutionSpace& space, const char* label, Index tasks, const Body& body) {
  const CallLimits limits = call_limits();
  T total;
  if (limits.threads == 0 && !is_in_parallel_region()) {
    using Policy = Kokkos::RangePolicy<HostExecutionSpace, Kokkos::IndexType<Index>>;
    Kokkos::parallel_reduce(
        label, Policy(host_space(space), 0, tasks, Kokkos::ChunkSize(1)),
        [&](Index task, T& sum) {
          if (!limits.must_stop()) body(task, sum);
        },
        Merge<T, Kokkos::HostSpace>(total));
    limits.throw_if_stopped();
  } else {
    const auto threads = static_cast<int>(greater<Index>(1, lesser<Index>(tasks, limits.threads)));
    std::vector<T> others(threads - 1);
    for_runs_on_own_threads(space, label, threads, tasks,
                            [&](int k, Index task) { body(task, k == 0 ? total : others[k - 1]); });
    for (const T& other : others) T::merge(total, other);
  }
  return total;
}

}  // namespace metrikos
