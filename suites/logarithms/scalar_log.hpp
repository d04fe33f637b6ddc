// Each library's logarithm of one number, on the host or a device.
#pragma once

#include "logarithms/cpu.hpp"
#include "metrikos/numerics/scalar_lanes.hpp"

namespace metrikos::scalar {

template <suites::Library library, int base, class Real>
METRIKOS_FN Real library_log(Real x) {
  if constexpr (library == suites::Library::ours) {
    return logarithm<base>(x);
#if METRIKOS_DEVICE_CODE
  } else if constexpr (library == suites::Library::intrinsic && sizeof(Real) == 4) {
    return base == 2 ? __log2f(x) : base == 10 ? __log10f(x) : __logf(x);
#endif
  } else {
    return base == 2 ? std::log2(x) : base == 10 ? std::log10(x) : std::log(x);
  }
}

}  // namespace metrikos::scalar
