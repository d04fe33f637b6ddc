#include "metrikos/bench/memory_loops.hpp"

#include <hwy/cache_control.h>

#include "metrikos/numerics/scalar_lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/bench/memory_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"

HWY_INLINE void store_non_temporal(Narrow<std::uint32_t> words, std::uint32_t* to) {
  hn::Stream(words.v[0], Narrow<std::uint32_t>::Tag(), to);
}

#include "metrikos/bench/memory_loops-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
inline void store_non_temporal(std::uint32_t word, std::uint32_t* to) { *to = word; }

#include "metrikos/bench/memory_loops-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::bench {

ReadLoop read_loop(int streams, bool prefetch) {
  return prefetch ? METRIKOS_DISPATCH_FOR(best_isa(), pick_read_loop<true>)(streams)
                  : METRIKOS_DISPATCH_FOR(best_isa(), pick_read_loop<false>)(streams);
}

WriteLoop write_loop(bool non_temporal, bool prefetch) {
  return METRIKOS_DISPATCH_FOR(best_isa(), pick_write_loop)(non_temporal, prefetch);
}

}  // namespace metrikos::bench
#endif
