#include "machine/peak.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/peak.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"

#include "machine/peak-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::suites {

template <class Real>
double multiply_adds(Real factor, int steps) {
  return METRIKOS_DISPATCH_FOR(best_isa(), multiply_add_steps<Real>)(factor, steps);
}

template double multiply_adds(float, int);
template double multiply_adds(double, int);

}  // namespace metrikos::suites
#endif
