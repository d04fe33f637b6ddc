// The one header that knows how Kokkos versions and back ends differ.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>

#include "metrikos/core/portable.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace metrikos {

#if defined(METRIKOS_SERIAL)
using ExecutionSpace = Kokkos::Serial;
#elif defined(METRIKOS_GPU)
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
#else
using ExecutionSpace = Kokkos::DefaultHostExecutionSpace;
#endif
#if defined(METRIKOS_GPU) && !defined(METRIKOS_TEST_LAUNCHER)
using HostExecutionSpace = Kokkos::DefaultHostExecutionSpace;
#else
using HostExecutionSpace = ExecutionSpace;
#endif
using MemorySpace = ExecutionSpace::memory_space;

/// Host memory that a device copies from at full speed.
#if !defined(METRIKOS_GPU) || defined(METRIKOS_TEST_LAUNCHER)
using PinnedSpace = Kokkos::HostSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif KOKKOS_VERSION < 40000
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#endif

/// Whether the kernels have a memory of their own, which the host reaches only by copying.
#ifdef METRIKOS_GPU
constexpr bool on_gpu = true;
#else
constexpr bool on_gpu = false;
#endif

/// The threads that a GPU runs in lockstep: a warp, or a wavefront.
#if !defined(METRIKOS_GPU) || defined(METRIKOS_TEST_LAUNCHER)
constexpr int warp_size = 1;
#elif defined(KOKKOS_ENABLE_CUDA)
constexpr int warp_size = 32;
#elif KOKKOS_VERSION < 40000
constexpr int warp_size = Kokkos::Experimental::Impl::HIPTraits::WarpSize;
#else
constexpr int warp_size = Kokkos::Impl::HIPTraits::WarpSize;
#endif

template <class T>
using View = Kokkos::View<T*, MemorySpace>;
template <class T>
using HostView = Kokkos::View<T*, Kokkos::HostSpace>;
template <class T>
using ScratchView = Kokkos::View<T*, ExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;

using RangePolicy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>;
/// No team is larger than this bound. Without it, HIP would ration registers for teams of 1024.
using TeamPolicy =
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::LaunchBounds<256, 1>>;
using Team = TeamPolicy::member_type;

/// Threads in a team of a launch shaped for a GPU. On the host, two where there are two, to exercise sharing.
inline int simt_team_size(const ExecutionSpace& space, int on_device = 256) {
  return on_gpu ? on_device : lesser(2, space.concurrency());
}

/// Where the host's part of a call runs: on the caller's instance, unless that is a GPU's.
template <class Space>
HostExecutionSpace host_space(const Space& space) {
  if constexpr (std::is_same_v<Space, HostExecutionSpace>) {
    return space;
  } else {
    return {};
  }
}

/// Whether the caller is inside an OpenMP region of its own, where Kokkos 3 would reduce only part of a range.
inline bool is_in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

/// Calls `body(task)` for each task on `threads` threads, and waits. Kokkos 3 cannot do this, since each of its
/// launches wakes its whole pool. Kokkos Tools see a launch all the same.
template <class Space, class Body>
void run_on_own_threads(const Space& /*host*/, const char* label, int threads, Index tasks, const Body& body) {
  std::uint64_t kernel = 0;
  if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Profiling::beginParallelFor(label, 0, &kernel);
  if (threads <= 1) {
    for (Index task = 0; task < tasks; ++task) body(task);
  } else {
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (std::is_same_v <Space, Kokkos::OpenMP>)
#endif
    for (Index task = 0; task < tasks; ++task) body(task);
  }
  if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Profiling::endParallelFor(kernel);
}

template <class T>
Index size_of(const T& view) {
  return static_cast<Index>(view.extent(0));
}

template <class V>
V slice(const V& view, Range range) {
  return Kokkos::subview(view, Kokkos::make_pair(range.begin, range.end));
}

/// A reducer for a value whose default is the identity and whose `merge(into, from)` takes volatile arguments
/// too, as Kokkos before 3.7 demands.
template <class T, class Space = ExecutionSpace>
class Merge {
 public:
  using reducer = Merge;
  using value_type = T;
  using result_view_type = Kokkos::View<T, Space, Kokkos::MemoryUnmanaged>;

  KOKKOS_INLINE_FUNCTION explicit Merge(T& result) : result_(&result) {}
  KOKKOS_INLINE_FUNCTION void init(T& value) const { value = T(); }
  KOKKOS_INLINE_FUNCTION void join(T& into, const T& from) const { T::merge(into, from); }
#if KOKKOS_VERSION < 30700
  KOKKOS_INLINE_FUNCTION void join(volatile T& into, const volatile T& from) const { T::merge(into, from); }
#endif
  KOKKOS_INLINE_FUNCTION T& reference() const { return *result_; }
  KOKKOS_INLINE_FUNCTION result_view_type view() const { return result_view_type(result_); }
  KOKKOS_INLINE_FUNCTION bool references_scalar() const { return true; }

 private:
  T* result_;
};

/// `threads` 0 and `device` -1 leave the choice to Kokkos, which also reads its own flags from the arguments.
inline void initialize_kokkos(int threads, int device, std::vector<std::string> flags) {
#if KOKKOS_VERSION < 30700
  const std::string threads_flag = "--kokkos-threads", other_spelling = "--kokkos-num-threads";
#else
  const std::string threads_flag = "--kokkos-num-threads", other_spelling = "--kokkos-threads";
#endif
  for (std::string& flag : flags) {
    if (flag.rfind(other_spelling, 0) == 0) flag.replace(0, other_spelling.size(), threads_flag);
  }
  if (threads > 0) flags.push_back(threads_flag + "=" + std::to_string(threads));
  if (device >= 0) flags.push_back("--kokkos-device-id=" + std::to_string(device));
  flags.insert(flags.begin(), {"metrikos", "--kokkos-disable-warnings"});
  std::vector<char*> argv;
  argv.reserve(flags.size() + 1);
  for (std::string& flag : flags) argv.push_back(flag.data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  Kokkos::initialize(argc, argv.data());
}

/// Before 3.7, each thread that launches on OpenMP needs an instance of its own.
inline void adopt_kokkos([[maybe_unused]] int threads) {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 30700
  Kokkos::OpenMP::impl_initialize(threads);
#endif
}

}  // namespace metrikos
