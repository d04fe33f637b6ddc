// Filling an output with values that no kernel would leave, so that only what a call writes can be verified.
#pragma once

#include <limits>
#include <type_traits>

#include "metrikos/core/kokkos.hpp"

namespace metrikos::bench {

/// Sets a contiguous View to NaN. Integers have no such value, so they get their highest on an even `turn` and
/// their lowest on an odd one: an element that is not written cannot be right in both.
template <class V>
void poison(const V& view, int turn = 0) {
  using T = typename V::non_const_value_type;
  using Limits = std::numeric_limits<T>;
  const T value = Limits::has_quiet_NaN ? Limits::quiet_NaN()
                  : turn % 2 == 0       ? Limits::max()
                                        : Limits::lowest();
  Kokkos::deep_copy(Kokkos::View<T*, typename V::memory_space>(const_cast<T*>(view.data()), view.size()),
                    value);
}

namespace detail {

template <class T>
struct CountNans {
  const T* values;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& count) const {
    if constexpr (std::is_floating_point_v<T>) count += std::isnan(values[i]) ? 1 : 0;
  }
};

}  // namespace detail

/// The NaNs in a contiguous View.
template <class V>
Index count_poisoned(const V& view) {
  using Policy = Kokkos::RangePolicy<typename V::execution_space, Kokkos::IndexType<Index>>;
  Index count = 0;
  Kokkos::parallel_reduce("metrikos::bench::count_poisoned", Policy(0, static_cast<Index>(view.size())),
                          detail::CountNans<typename V::non_const_value_type>{view.data()}, count);
  return count;
}

}  // namespace metrikos::bench
