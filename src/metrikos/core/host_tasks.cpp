#include "metrikos/core/host_tasks.hpp"

#include <sched.h>

#include <atomic>
#include <exception>
#include <thread>

namespace metrikos {
namespace {

/// Moves a worker off the CPU of the thread that launched it, and leaves its affinity as it was.
///
/// Linux wakes an unbound worker there if no CPU is idle, as when OpenBLAS's threads still spin after NumPy's
/// last product. The two then take turns, and each spins at the barrier while the other needs the CPU.
class CallersCpu {
 public:
  explicit CallersCpu(int threads) : threads_(threads) {}

  void leave() const {
    if (cpu_ < 0 || sched_getcpu() != cpu_ || std::this_thread::get_id() == caller_) return;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < threads_) return;
    cpu_set_t others = allowed;
    CPU_CLR(cpu_, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
  }

 private:
  int threads_, cpu_ = sched_getcpu();
  std::thread::id caller_ = std::this_thread::get_id();
};

/// An exception, such as that of a failed allocation, would end the program if it left a parallel region.
class FirstFailure {
 public:
  /// Does nothing once a task has failed.
  template <class Task>
  void run(const Task& task) {
    try {
      if (!failed_.load(std::memory_order_relaxed)) task();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

int host_threads(const ExecutionSpace& space) {
  return call_limits().threads > 0 ? call_limits().threads : host_space(space).concurrency();
}

void for_each_on_host(const ExecutionSpace& space, const char* label, Index tasks,
                      const std::function<void(Index)>& body) {
  const CallLimits limits = alone_if(tasks <= 1), inside = alone_if(true);
  FirstFailure failure;
  const CallersCpu callers_cpu(host_threads(space));
  const auto run = [&](Index task) {
    if (limits.must_stop()) return;
    callers_cpu.leave();
    const LimitedCalls task_limits(inside);
    failure.run([&] { body(task); });
  };
  const HostExecutionSpace host = host_space(space);
  if (limits.threads == 0) {
    using Static = Kokkos::RangePolicy<HostExecutionSpace, Kokkos::IndexType<Index>>;
    using Dynamic =
        Kokkos::RangePolicy<HostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::IndexType<Index>>;
    // A dynamic launch costs a barrier more, and gains nothing where each thread has one task.
    if (tasks <= host.concurrency()) {
      Kokkos::parallel_for(label, Static(host, 0, tasks, Kokkos::ChunkSize(1)), run);
    } else {
      Kokkos::parallel_for(label, Dynamic(host, 0, tasks, Kokkos::ChunkSize(1)), run);
    }
    host.fence();
  } else {
    run_on_own_threads(host, label, static_cast<int>(lesser<Index>(limits.threads, tasks)), tasks, run);
  }
  failure.rethrow();
  limits.throw_if_stopped();
}

void for_runs_on_own_threads(const ExecutionSpace& space, const char* label, int threads, Index tasks,
                             const std::function<void(int, Index)>& body) {
  const CallLimits limits = call_limits();
  FirstFailure failure;
  run_on_own_threads(host_space(space), label, threads, threads, [&](Index k) {
    for (Index task = tasks * k / threads; task < tasks * (k + 1) / threads && !limits.must_stop(); ++task)
      failure.run([&] { body(static_cast<int>(k), task); });
  });
  failure.rethrow();
  limits.throw_if_stopped();
}

}  // namespace metrikos
