// Teams, warps and launches on Kokkos. Include it through launch.hpp. tests/device/launcher.hpp is its twin.
#pragma once

#include "metrikos/core/team.hpp"

namespace metrikos::simt {

/// A bit for each lane of a warp.
using LaneMask = std::conditional_t<warp_size == 32, std::uint32_t, std::uint64_t>;

inline TeamShape team_shape() {
  if (!on_gpu) return {1, 1};
  return {call_limits().team_size > 0 ? call_limits().team_size : largest_team, warp_size};
}

class Team {
 public:
  METRIKOS_FN Team(const metrikos::Team& member, Index first)
      : member_(member), first_(first), scratch_(static_cast<char*>(member.team_scratch(0).get_shmem(0))) {
    scratch_ += (0 - reinterpret_cast<std::uintptr_t>(scratch_)) % 16;
  }

  /// Which team of the launch this is.
  METRIKOS_FN Index index() const { return first_ + member_.league_rank(); }
  METRIKOS_FN int rank() const { return member_.team_rank(); }
  METRIKOS_FN int size() const { return on_gpu ? member_.team_size() : 1; }
  METRIKOS_FN int lane() const { return static_cast<int>(static_cast<unsigned>(rank()) % warp_size); }
  METRIKOS_FN static constexpr int lanes() { return warp_size; }
  METRIKOS_FN int warp() const { return static_cast<int>(static_cast<unsigned>(rank()) / warp_size); }
  METRIKOS_FN int warps() const { return static_cast<int>(static_cast<unsigned>(size()) / warp_size); }

  /// The next array of the team's scratch, uninitialised. All threads take the same arrays in the same order.
  template <class T>
  METRIKOS_FN T* scratch(Index count) const {
    T* const array = reinterpret_cast<T*>(scratch_);
    scratch_ += scratch_bytes<T>(count);
    return array;
  }

  /// Waits for the whole team, whose writes are then visible.
  METRIKOS_FN void barrier() const { member_.team_barrier(); }

  /// The same for the warp. ballot() and shuffle() do not make writes visible.
  METRIKOS_FN void warp_barrier() const {
#if defined(__CUDA_ARCH__)
    __syncwarp();
#elif defined(__HIP_DEVICE_COMPILE__)
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
#endif
  }

  /// Called by the whole warp. Returns the lanes that pass true.
  METRIKOS_FN LaneMask ballot(bool vote) const {
#if defined(__CUDA_ARCH__)
    return __ballot_sync(~0U, vote);
#elif defined(__HIP_DEVICE_COMPILE__)
    return static_cast<LaneMask>(__ballot(vote));
#else
    return vote ? 1 : 0;
#endif
  }

  /// Called by the whole warp. Returns the value of the lane `from`.
  template <class T>
  METRIKOS_FN T shuffle(T value, [[maybe_unused]] int from) const {
    static_assert(sizeof(T) % 4 == 0);
#if METRIKOS_DEVICE_CODE
    int words[sizeof(T) / 4];
    __builtin_memcpy(words, &value, sizeof(T));
    METRIKOS_UNROLL
    for (int& word : words) {
#ifdef __CUDA_ARCH__
      word = __shfl_sync(~0U, word, from);
#else
      word = __shfl(word, from);
#endif
    }
    __builtin_memcpy(&value, words, sizeof(T));
#endif
    return value;
  }

 private:
  const metrikos::Team& member_;
  Index first_;
  mutable char* scratch_;
};

// Atomics on unsigned or unsigned long long, in scratch or device memory. All but atomic_or() take double too.
// Each returns the old value.

template <class T>
METRIKOS_FN T atomic_swap(T* to, std::common_type_t<T> value) {
  return Kokkos::atomic_exchange(to, value);
}

template <class T>
METRIKOS_FN T atomic_add(T* to, std::common_type_t<T> value) {
  return Kokkos::atomic_fetch_add(to, value);
}

template <class T>
METRIKOS_FN T atomic_min(T* to, std::common_type_t<T> value) {
  return Kokkos::atomic_fetch_min(to, value);
}

template <class T>
METRIKOS_FN T atomic_max(T* to, std::common_type_t<T> value) {
  return Kokkos::atomic_fetch_max(to, value);
}

template <class T>
METRIKOS_FN T atomic_or(T* to, std::common_type_t<T> value) {
  return Kokkos::atomic_fetch_or(to, value);
}

/// Reads a value that other threads may be changing with atomics.
template <class T>
METRIKOS_FN T atomic_load(const T* from) {
  return *const_cast<const volatile T*>(from);
}

namespace backend {

/// Passes the functor as a kernel argument. A large one would otherwise go through constant memory, which makes
/// each launch wait for the one before.
template <class Policy>
auto light(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Body>
void for_each(const ExecutionSpace& space, const char* label, Range range, const Body& body) {
  Kokkos::parallel_for(label, light(RangePolicy(space, range.begin, range.end)), body);
}

template <class Body>
struct EachTeam {
  Body body;
  Index first;
  KOKKOS_INLINE_FUNCTION void operator()(const metrikos::Team& member) const { body(Team(member, first)); }
};

template <class Body>
void for_each_team(const ExecutionSpace& space, const char* label, Range teams, std::size_t scratch,
                   const Body& body) {
  TeamPolicy policy(space, static_cast<int>(teams.size()), team_shape().threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch + 16));  // 16 to align it
  Kokkos::parallel_for(label, light(policy), EachTeam<Body>{body, teams.begin});
}

template <class Body>
void scan(const ExecutionSpace& space, const char* label, Index count, const Body& body) {
  Kokkos::parallel_scan(label, RangePolicy(space, 0, count), body);
}

/// As bytes, since Kokkos compiles several kernels for each type that it is asked to copy.
template <class To, class From>
void copy(const ExecutionSpace& space, const To& to, const From& from) {
  using T = typename To::value_type;
  static_assert(std::is_same_v<T, typename From::non_const_value_type>);
  using Bytes = Kokkos::View<char*, typename To::memory_space>;
  using ConstBytes = Kokkos::View<const char*, typename From::memory_space>;
  Kokkos::deep_copy(space, Bytes(reinterpret_cast<char*>(to.data()), to.size() * sizeof(T)),
                    ConstBytes(reinterpret_cast<const char*>(from.data()), from.size() * sizeof(T)));
}

/// Sees each new device allocation. Only the tests' twin does anything with it.
template <class V>
V adopt(V view) {
  return view;
}

}  // namespace backend
}  // namespace metrikos::simt
