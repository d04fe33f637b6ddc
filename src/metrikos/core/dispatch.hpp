// For sources that Highway compiles once for each target. Include it after <hwy/highway.h>.
#pragma once

#include "metrikos/core/isa.hpp"

/// Whether the target being compiled has vector kernels. Any other target uses the scalar lanes.
#define METRIKOS_VECTOR_TARGET (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_NEON)

/// The function of this name for an instruction set, and for the current one.
#define METRIKOS_DISPATCH_FOR(isa, function)                                                                  \
  ::metrikos::for_isa<decltype(&scalar::function)>(isa, HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
                                                   HWY_CHOOSE_NEON(function), &scalar::function)
#define METRIKOS_DISPATCH(function) METRIKOS_DISPATCH_FOR(::metrikos::current_isa(), function)

/// The same for code written on Highway's operations alone, whose scalar version is Highway's fallback target.
#define METRIKOS_DISPATCH_HIGHWAY(function)                                            \
  ::metrikos::for_isa<decltype(HWY_CHOOSE_FALLBACK(function))>(                        \
      ::metrikos::current_isa(), HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
      HWY_CHOOSE_NEON(function), HWY_CHOOSE_FALLBACK(function))

namespace metrikos {

template <class Function>
Function for_isa(Isa isa, Function avx512, Function avx2, Function neon, Function scalar) {
  return isa == Isa::avx512 ? avx512 : isa == Isa::avx2 ? avx2 : isa == Isa::neon ? neon : scalar;
}

}  // namespace metrikos
