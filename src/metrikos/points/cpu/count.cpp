#include "metrikos/points/cpu/count.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/points/cpu/count.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/caller.hpp"
#include "metrikos/core/dispatch.hpp"
#include "metrikos/points/cpu/split.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"

#include "metrikos/numerics/vector_masks-inl.hpp"
#include "metrikos/points/geometry-inl.hpp"

#include "metrikos/points/cpu/kernel-inl.hpp"

#include "metrikos/points/cpu/edge_pass-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "metrikos/points/cpu/kernel-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::points {

template <class Real>
CountFunction<Real> count_function(Norm norm, Kernel kernel) {
  return METRIKOS_DISPATCH(pick_count<Real>)(norm, kernel);
}

GridFunction grid_function(const Grid& grid) { return METRIKOS_DISPATCH(pick_grid_count)(grid); }

template CountFunction<float> count_function(Norm, Kernel);
template CountFunction<double> count_function(Norm, Kernel);

}  // namespace metrikos::points
#endif
