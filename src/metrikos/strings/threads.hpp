// The host's threads, for code that does not include Kokkos.
#pragma once

#include <functional>

#include "metrikos/core/ranks.hpp"

namespace metrikos::strings {

/// By default, only the caller's.
struct Threads {
  using Body = std::function<void(Index)>;

  int count = 1;
  /// for_each_on_host() on the call's execution space.
  std::function<void(const char* label, Index tasks, const Body&)> for_each = in_turn;

  /// A part for each thread, as far as each is worth waking a thread for.
  Index parts_for(Index size) const { return std::clamp<Index>(size >> 13, 1, count); }

  /// Calls `body(part, range)` for each of parts_for(size) even parts.
  template <class PartBody>
  void for_parts(const char* label, Index size, const PartBody& body) const {
    const Index parts = parts_for(size);
    for_each(label, parts, [&](Index part) { body(part, even_part(size, part, parts)); });
  }

  static void in_turn(const char* /*label*/, Index tasks, const Body& body) {
    for (Index task = 0; task < tasks; ++task) body(task);
  }
};

}  // namespace metrikos::strings
