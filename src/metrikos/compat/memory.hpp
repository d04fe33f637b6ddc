// What release 0.1's math/memory.hpp offered and the library no longer uses. Only forwarders include this
// folder.
#pragma once

#include "metrikos/core/memory.hpp"

namespace metrikos {

/// One T for a kernel's result, kept until Kokkos ends. All callers share it, so it serves one call at a time.
template <class T>
const Staged<T>& result_slot() {
  static Staged<T> slot;
  if (slot.size() == 0) {
    slot = Staged<T>("result", 1);
    Kokkos::push_finalize_hook([] { slot = {}; });
  }
  return slot;
}

}  // namespace metrikos
