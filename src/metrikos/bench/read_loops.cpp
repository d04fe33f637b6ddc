#include "metrikos/bench/read_loops.hpp"

#include "metrikos/numerics/scalar_lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/bench/read_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"

#include "metrikos/bench/read_loops-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "metrikos/bench/read_loops-inl.hpp"
}

namespace metrikos::bench {

ReadLoop read_loop(int streams, bool prefetch) {
  return prefetch ? METRIKOS_DISPATCH(pick_read_loop<true>)(streams)
                  : METRIKOS_DISPATCH(pick_read_loop<false>)(streams);
}

}  // namespace metrikos::bench
#endif
