#pragma once

#include "metrikos/bench/case.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos::bench {

using Words = View<const std::uint32_t>;

template <class Real>
Words as_words(const View<const Real>& view) {
  return Words(reinterpret_cast<const std::uint32_t*>(view.data()), view.extent(0) * sizeof(Real) / 4);
}

/// Adds the cases that only read this rank's `a` and `b`, which is empty or as long. On a GPU it also makes the
/// group empty the last-level cache before each call.
void add_read_ceiling(Group& group, const Words& a, const Words& b = {});

/// For a kernel that writes: the cases that read `a` and `b`, and overwrite `written` with arbitrary bytes. `a`
/// and `b` are empty or as long as `written`, and either may be `written` itself.
void add_write_ceiling(Group& group, const Words& written, const Words& a = {}, const Words& b = {});

/// The read ceiling for cold cases, as the variant `cold-ceiling`. Each call reads the Views that `next()`
/// returns, which always hold the same values.
void add_cold_ceiling(Group& group, const Words& a, const Words& b,
                      const std::function<std::pair<Words, Words>()>& next);

}  // namespace metrikos::bench
