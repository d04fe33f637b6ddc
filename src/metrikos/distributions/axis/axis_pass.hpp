// Many distributions at once: what the CPU's and the device's passes share.
#pragma once

#include "metrikos/core/shape.hpp"
#include "metrikos/distributions/passes/outcome.hpp"
#include "metrikos/distributions/passes/pass.hpp"
#include "metrikos/distributions/passes/source.hpp"

namespace metrikos::distributions {

/// How far an index moves with a slice's outer and inner index, and from one of its elements to the next.
struct Strides {
  Index outer = 0, step = 1, inner = 0;
  const Index* listed = nullptr;  ///< if set, where each slice starts, in place of `outer` and `inner`

  METRIKOS_FN bool operator==(const Strides& other) const {
    return outer == other.outer && step == other.step && inner == other.inner && listed == other.listed;
  }
};

METRIKOS_FN Strides row_major(const AxisShape& shape) {
  return {shape.length * shape.inner, shape.inner, shape.inner > 1 ? 1 : 0};
}

/// The flat index of a slice's first element. The others follow `shape.inner` apart.
METRIKOS_FN Index offset_of(const AxisShape& shape, Index slice) {
  if (shape.inner == 1) return slice * shape.length;
  return shape.outer == 1 ? slice : slice / shape.inner * shape.length * shape.inner + slice % shape.inner;
}

constexpr Index no_flaw = std::numeric_limits<Index>::max();

/// The slices of two inputs, and where their values go. A value is NaN until some pass has proved it.
struct AxisPass {
  Plan plan;
  AxisShape shape;
  Source p, q;
  Strides p_strides, q_strides;
  Strides flat;  ///< of the row-major index that an error message gives
  double* values;
  /// If set, slice k lies from starts[k] up to starts[k + 1] in both inputs, and shape.length bounds its
  /// length.
  const Index* starts = nullptr;
  /// Whether the slices count as contiguous. The order of the sums depends on this, so it must be the
  /// same for every part of an array.
  bool by_rows = false;

  METRIKOS_FN bool is_single() const { return is_single_type(p.type) && is_single_type(q.type); }
  METRIKOS_FN Limits limits() const { return limits_of(false, is_single(), shape.length); }

  METRIKOS_FN Index start_of(const Strides& strides, Index slice) const {
    if (strides.listed != nullptr) return strides.listed[slice];
    if (shape.inner == 1) return slice * strides.outer;
    return shape.outer == 1 ? slice * strides.inner
                            : slice / shape.inner * strides.outer + slice % shape.inner * strides.inner;
  }

  METRIKOS_FN Segment operator[](Index slice) const {
    Segment input{p, q, starts != nullptr ? starts[slice + 1] - starts[slice] : shape.length};
    input.p.origin += starts != nullptr ? starts[slice] : start_of(p_strides, slice);
    input.q.origin += starts != nullptr ? starts[slice] : start_of(q_strides, slice);
    return input;
  }

  /// The key of a slice's flaw, with its index in the whole array, or no_flaw.
  METRIKOS_FN Index flaw_key(Index slice, Outcome outcome) const {
    outcome.index = start_of(flat, slice) + outcome.index * flat.step;
    return outcome.is_error(plan) ? outcome.key() : no_flaw;
  }
};

}  // namespace metrikos::distributions
