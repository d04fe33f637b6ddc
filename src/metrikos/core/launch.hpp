// Launching kernels that are shaped for a GPU. Every call is queued on the given instance and does not wait.
#pragma once

#include "metrikos/core/host_tasks.hpp"
#include "metrikos/core/team.hpp"

namespace metrikos::simt {

/// Calls `body(i)` for each i below `count`.
template <class Body>
void for_each(const ExecutionSpace& space, const char* label, Index count, const Body& body) {
  // Kokkos 3 steps through a range with a 32-bit stride, which wraps to zero at 2^32 threads.
  constexpr Index most = Index{1} << 30;
  for (Index first = 0; first < count; first += most)
    backend::for_each(space, label, {first, lesser(count, first + most)}, body);
}

}  // namespace metrikos::simt

namespace metrikos {

/// Calls `body(i)` for each i below `count`: queued on a GPU, and on a CPU within the caller's limits. Each
/// call handles about `cost` elements.
template <class Body>
void spread(const ExecutionSpace& space, const char* label, Index count, Index cost, const Body& body) {
  if constexpr (on_gpu) {
    simt::for_each(space, label, count, body);
  } else {
    space.fence();
    const Index each = ceil_div(Index{1} << 16, greater<Index>(cost, 1));
    for_each_on_host(space, label, ceil_div(count, each), [&](Index task) {
      const Body local = body;  // a copy that its stores cannot alias
      for (Index i = task * each, end = lesser(count, i + each); i < end; ++i) local(i);
    });
  }
}

}  // namespace metrikos

namespace metrikos::simt {

/// Calls `body(team)` on every thread of `teams` teams. `scratch` is the sum of scratch_bytes() for the arrays
/// that a team takes, and at most most_scratch.
template <class Body>
void for_each_team(const ExecutionSpace& space, const char* label, Index teams, std::size_t scratch,
                   const Body& body) {
  constexpr Index most = Index{1} << 23;  // HIP counts a launch's threads in 32 bits
  for (Index first = 0; first < teams; first += most) {
    throw_if_interrupted();
    backend::for_each_team(space, label, {first, lesser(teams, first + most)}, scratch, body);
  }
}

/// A prefix sum with Kokkos's convention. `body(i, sum, final)` adds element i to `sum`, of `Body::value_type`;
/// when `final` is true, `sum` starts as the total of the elements before i. `count` is below 2^31.
template <class Body>
void scan(const ExecutionSpace& space, const char* label, Index count, const Body& body) {
  if (count > 0) backend::scan(space, label, count, body);
}

/// Copies between Views of one size, in any memory. Fence before reading or freeing the host's side.
template <class To, class From>
void copy(const ExecutionSpace& space, const To& to, const From& from) {
  if (to.extent(0) > 0) backend::copy(space, to, from);
}

template <class T>
struct Fill {
  T* to;
  T value;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { to[i] = value; }
};

template <class T>
void fill(const ExecutionSpace& space, const View<T>& to, const typename View<T>::value_type& value) {
  spread(space, "metrikos::fill", size_of(to), 1, Fill<T>{to.data(), value});
}

template <class T>
struct PrefixSum {
  using value_type = T;
  T* counts;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, T& sum, bool final) const {
    const T count = counts[i];
    if (final) counts[i] = sum;
    sum += count;
  }
};

/// An exclusive scan: replaces each count by the sum of those before it.
template <class T>
void prefix_sum(const ExecutionSpace& space, const View<T>& counts) {
  scan(space, "metrikos::prefix_sum", size_of(counts), PrefixSum<T>{counts.data()});
}

}  // namespace metrikos::simt
