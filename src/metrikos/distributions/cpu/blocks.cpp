// The loops over a block, for each instruction set.
#include "metrikos/distributions/cpu/loops.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "metrikos/distributions/passes/kl_blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/distributions/cpu/blocks.cpp"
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

#include "metrikos/distributions/cpu/block-inl.hpp"

#include "metrikos/distributions/cpu/close-inl.hpp"

#include "metrikos/distributions/cpu/block_choice-inl.hpp"
#endif
}  // namespace metrikos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::scalar {
#include "metrikos/distributions/cpu/widen-inl.hpp"

#include "metrikos/distributions/cpu/block-inl.hpp"

#include "metrikos/distributions/cpu/close-inl.hpp"

#include "metrikos/distributions/cpu/block_choice-inl.hpp"
}  // namespace metrikos::scalar

namespace metrikos::distributions {

BlockFunction block_function(const Pass& pass, const Segment& kind) {
  if (pass.is_careful()) {
    return scalar::with_formula(pass.formula, [](auto f) -> BlockFunction {
      return [](const Pass& careful_pass, const Segment& input) {
        return careful::sum_carefully<decltype(f)>(careful_pass, input, {0, input.size}, 1);
      };
    });
  }
  return METRIKOS_DISPATCH(pick_block)(pass, kind);
}

}  // namespace metrikos::distributions
#endif
