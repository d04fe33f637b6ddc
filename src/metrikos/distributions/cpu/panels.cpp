// The loops over pairs of rows, for each instruction set.
#include "metrikos/distributions/cpu/panels.hpp"

#include <algorithm>
#include <cstring>

#include "metrikos/distributions/formulas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/distributions/cpu/panels.cpp"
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

#include "metrikos/distributions/cpu/product-inl.hpp"

#include "metrikos/distributions/cpu/prepare-inl.hpp"

#include "metrikos/distributions/cpu/panel-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "metrikos/distributions/cpu/widen-inl.hpp"

#include "metrikos/distributions/cpu/product-inl.hpp"

#include "metrikos/distributions/cpu/prepare-inl.hpp"

#include "metrikos/distributions/cpu/panel-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::distributions {

PanelLoops panel_loops(Formula formula) { return METRIKOS_DISPATCH(pick_panel_loops)(formula); }

}  // namespace metrikos::distributions
#endif
