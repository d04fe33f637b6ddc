#include "metrikos/distributions/cpu/loops.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/distributions/cpu/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::HWY_NAMESPACE {
#if METRIKOS_VECTOR_TARGET
#include "metrikos/numerics/vector_lanes-inl.hpp"

#include "metrikos/distributions/formulas-inl.hpp"

#include "metrikos/distributions/cpu/block-inl.hpp"
#include "metrikos/distributions/cpu/tile-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "metrikos/distributions/cpu/block-inl.hpp"
#include "metrikos/distributions/cpu/tile-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::distributions {

template <class Real>
BlockFunction<Real> block_function(const Pass& pass) {
  return METRIKOS_DISPATCH(pick_block<Real>)(pass.formula, pass.stage == Stage::wide);
}

template <class Real>
TileFunction<Real> tile_function(Formula formula) {
  return METRIKOS_DISPATCH(pick_tile<Real>)(formula);
}

template <class Real>
CarefulFunction<Real> careful_function(Formula formula) {
  return scalar::with_formula(formula, [](auto f) -> CarefulFunction<Real> {
    return [](const Pass& pass, const Real* p, const Real* q, Index count, Index stride, Index first) {
      return careful::tally_of<decltype(f)>(pass, p, q, {0, count}, 1, stride, first);
    };
  });
}

template CarefulFunction<float> careful_function(Formula);
template CarefulFunction<double> careful_function(Formula);
template BlockFunction<float> block_function(const Pass&);
template BlockFunction<double> block_function(const Pass&);
template TileFunction<float> tile_function(Formula);
template TileFunction<double> tile_function(Formula);

}  // namespace metrikos::distributions
#endif
