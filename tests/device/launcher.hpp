// The twin of core/kokkos_launcher.hpp, which runs the same functors on the model in machine.hpp.
#pragma once

#include <utility>
#include <vector>

#include "device/machine.hpp"
#include "metrikos/core/team.hpp"

namespace metrikos::simt {

using LaneMask = std::uint64_t;

inline TeamShape team_shape() { return {machine::team_threads(), machine::warp_lanes()}; }

class Team {
 public:
  Team(Index index, int rank) : index_(index), rank_(rank), shape_(team_shape()) {}

  Index index() const { return index_; }
  int rank() const { return rank_; }
  int size() const { return shape_.threads; }
  int lane() const { return rank_ % shape_.lanes; }
  int lanes() const { return shape_.lanes; }
  int warp() const { return rank_ / shape_.lanes; }
  int warps() const { return shape_.warps(); }

  template <class T>
  T* scratch(Index count) const {
    return static_cast<T*>(machine::take_scratch(count, sizeof(T)));
  }

  void barrier() const { machine::team_barrier(); }
  void warp_barrier() const { machine::warp_barrier(); }
  LaneMask ballot(bool vote) const { return machine::ballot(vote); }

  template <class T>
  T shuffle(T value, int from) const {
    static_assert(sizeof(T) % 4 == 0);
    machine::shuffle(&value, sizeof(T), from);
    return value;
  }

 private:
  Index index_;
  int rank_;
  TeamShape shape_;
};

// A GPU's atomics order nothing else, so these are relaxed. No other fiber runs between a load and a store.

template <class T>
T atomic_load(const T* from) {
  T value{};
  __atomic_load(from, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
T atomic_swap(T* to, std::common_type_t<T> value) {
  __atomic_exchange(to, &value, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
T atomic_add(T* to, std::common_type_t<T> value) {
  if (machine::fault() == machine::Fault::atomic) return std::exchange(*to, *to + value);
  if constexpr (std::is_floating_point_v<T>) {
    return atomic_swap(to, atomic_load(to) + value);
  } else {
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
  }
}

template <class T>
T atomic_min(T* to, std::common_type_t<T> value) {
  return atomic_swap(to, lesser(atomic_load(to), value));
}

template <class T>
T atomic_max(T* to, std::common_type_t<T> value) {
  return atomic_swap(to, greater(atomic_load(to), value));
}

template <class T>
T atomic_or(T* to, std::common_type_t<T> value) {
  return __atomic_fetch_or(to, value, __ATOMIC_RELAXED);
}

namespace backend {

/// Kokkos Tools are told of the launch, as they are of a real one.
inline void launch(const char* label, Index teams, std::size_t scratch,
                   const std::function<void(Index, int)>& body) {
  if (scratch > most_scratch) Kokkos::abort("device model: a launch asks for more scratch than a GPU has");
  std::uint64_t id = 0;
  Kokkos::Tools::beginParallelFor(label, 0, &id);
  machine::launch(teams, scratch, body);
  Kokkos::Tools::endParallelFor(id);
}

/// Neighbouring indices go to different threads.
template <class Body>
void for_each(const ExecutionSpace& /*space*/, const char* label, Range range, const Body& body) {
  const Index threads = machine::team_threads();
  launch(label, ceil_div(lesser<Index>(range.size(), machine::resident_threads()), threads), 0,
         [&](Index team, int rank) {
           for (Index i = range.begin + team * threads + rank; i < range.end; i += machine::resident_threads())
             body(i);
         });
}

template <class Body>
void for_each_team(const ExecutionSpace& /*space*/, const char* label, Range teams, std::size_t scratch,
                   const Body& body) {
  launch(label, teams.size(), scratch, [&](Index team, int rank) { body(Team(teams.begin + team, rank)); });
}

/// In two launches, as on a GPU. The second calls the body again with `final` false before it does with true.
template <class Body>
void scan(const ExecutionSpace& space, const char* label, Index count, const Body& body) {
  using T = typename Body::value_type;
  std::vector<T> sums(count + 1);
  for_each(space, label, {0, count}, [&](Index i) { body(i, sums[i + 1], false); });
  for (Index i = 0; i < count; ++i) sums[i + 1] += sums[i];
  for_each(space, label, {0, count}, [&](Index i) {
    T again{};
    body(i, again, false);
    body(i, sums[i], true);
  });
}

inline bool skips_copy(const void* to) {
  static int copies = 0;
  return machine::fault() == machine::Fault::copy && machine::is_device_memory(to) && ++copies % 7 == 0;
}

template <class To, class From>
void copy(const ExecutionSpace& space, const To& to, const From& from) {
  const machine::Reachable reachable;
  if (!skips_copy(to.data())) Kokkos::deep_copy(space, to, from);
}

inline void release_before_kokkos_ends() {
  static bool hooked = false;
  if (!std::exchange(hooked, true)) Kokkos::push_finalize_hook(machine::release_all);
}

template <class V>
V adopt(V view) {
  release_before_kokkos_ends();
  machine::adopt(view.data(), view.size() * sizeof(typename V::value_type),
                 [view] { return view.use_count() > 1; });
  return view;
}

}  // namespace backend
}  // namespace metrikos::simt
