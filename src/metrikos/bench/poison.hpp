// Filling an output with values that no kernel would leave, so that only what a call writes can be verified.
#pragma once

#include <limits>
#include <type_traits>

#include "metrikos/core/kokkos.hpp"

namespace metrikos::bench {

namespace detail {

/// Integers have no NaN, so they get an unlikely value on an even turn and its complement on an odd one: an
/// element that is not written cannot be right in both.
template <class T>
T poison_value(int turn) {
  if constexpr (std::is_same_v<T, bool>) {
    return turn % 2 == 0;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(turn % 2 == 0 ? 0x5a3c96e1d2b4785aULL : ~0x5a3c96e1d2b4785aULL);
  } else {
    return std::numeric_limits<T>::quiet_NaN();
  }
}

template <class T>
struct CountPoison {
  const T* values;
  T poison;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& count) const {
    count += values[i] == poison || values[i] != values[i] ? 1 : 0;
  }
};

}  // namespace detail

/// Sets a contiguous View to NaN, or an integer one to a value that changes with each `turn`.
template <class V>
void poison(const V& view, int turn = 0) {
  using T = typename V::non_const_value_type;
  Kokkos::deep_copy(Kokkos::View<T*, typename V::memory_space>(const_cast<T*>(view.data()), view.size()),
                    detail::poison_value<T>(turn));
}

/// The elements of a contiguous View that still have that turn's poison. It is 0 for integers of under four
/// bytes, which may well have that value by right.
template <class V>
Index count_poisoned(const V& view, int turn = 0) {
  using T = typename V::non_const_value_type;
  using Policy = Kokkos::RangePolicy<typename V::execution_space, Kokkos::IndexType<Index>>;
  Index count = 0;
  Kokkos::parallel_reduce("metrikos::bench::count_poisoned",
                          Policy(0, sizeof(T) < 4 ? 0 : static_cast<Index>(view.size())),
                          detail::CountPoison<T>{view.data(), detail::poison_value<T>(turn)}, count);
  return count;
}

}  // namespace metrikos::bench
