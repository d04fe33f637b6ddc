#include "logarithms/scalar_log.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "logarithms/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"

// sleef.h declares a vector width only for a file compiled wholly for it, so its 1-ULP functions are declared
// here.
#define METRIKOS_SLEEF(Real, suffix)                                                        \
  extern "C" {                                                                              \
  decltype(Narrow<Real>().v[0].raw) Sleef_log##suffix(decltype(Narrow<Real>().v[0].raw));   \
  decltype(Narrow<Real>().v[0].raw) Sleef_log2##suffix(decltype(Narrow<Real>().v[0].raw));  \
  decltype(Narrow<Real>().v[0].raw) Sleef_log10##suffix(decltype(Narrow<Real>().v[0].raw)); \
  }                                                                                         \
  template <int base>                                                                       \
  HWY_INLINE void sleef_log(hn::Vec<hn::ScalableTag<Real>>& x) {                            \
    x.raw = base == 2    ? Sleef_log2##suffix(x.raw)                                        \
            : base == 10 ? Sleef_log10##suffix(x.raw)                                       \
                         : Sleef_log##suffix(x.raw);                                        \
  }
#if HWY_TARGET == HWY_AVX3
METRIKOS_SLEEF(float, f16_u10avx512f)
METRIKOS_SLEEF(double, d8_u10avx512f)
#elif HWY_TARGET == HWY_AVX2
METRIKOS_SLEEF(float, f8_u10avx2)
METRIKOS_SLEEF(double, d4_u10avx2)
#else
METRIKOS_SLEEF(float, f4_u10advsimd)
METRIKOS_SLEEF(double, d2_u10advsimd)
#endif
#undef METRIKOS_SLEEF

template <suites::Library library, int base, class V>
HWY_INLINE V library_log(V x) {
  if constexpr (library == suites::Library::ours) return logarithm<base>(x);
  const typename V::Tag tag;
  METRIKOS_UNROLL
  for (int k = 0; k < V::vectors; ++k) {
    if constexpr (library == suites::Library::sleef) {
      sleef_log<base>(x.v[k]);
    } else {
      x.v[k] = base == 2 ? hn::Log2(tag, x.v[k]) : base == 10 ? hn::Log10(tag, x.v[k]) : hn::Log(tag, x.v[k]);
    }
  }
  return x;
}

#include "logarithms/loops-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "logarithms/loops-inl.hpp"
}

namespace metrikos::suites {

template <class Real>
LogLoops<Real> cpu_loops(Library library, int base) {
  return library == Library::libm ? scalar::pick_loops<Real>(library, base)
                                  : METRIKOS_DISPATCH(pick_loops<Real>)(library, base);
}

template LogLoops<float> cpu_loops(Library, int);
template LogLoops<double> cpu_loops(Library, int);

}  // namespace metrikos::suites
#endif
