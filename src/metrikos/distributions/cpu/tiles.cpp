// The loops over columns, for each instruction set.
#include "metrikos/distributions/cpu/loops.hpp"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/distributions/cpu/tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"
#include "metrikos/numerics/vector_masks-inl.hpp"

#include "metrikos/distributions/formulas-inl.hpp"

#include "metrikos/distributions/cpu/widen-inl.hpp"

#include "metrikos/distributions/cpu/column_reader-inl.hpp"
#include "metrikos/distributions/cpu/tile-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "metrikos/distributions/cpu/widen-inl.hpp"

#include "metrikos/distributions/cpu/column_reader-inl.hpp"
#include "metrikos/distributions/cpu/tile-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::distributions {

TileFunction tile_function(Formula formula) { return METRIKOS_DISPATCH(pick_tile)(formula); }

}  // namespace metrikos::distributions
#endif
