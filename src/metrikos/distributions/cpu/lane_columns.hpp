// Many distributions at once on a CPU, seen as columns: strided runs of elements that one lane sums.
#pragma once

#include "metrikos/distributions/axis/axis_pass.hpp"
#include "metrikos/distributions/passes/careful.hpp"

namespace metrikos::distributions {

struct Column {
  Index slice, offset, steps;
  Index first = 0;  ///< its first element's index in the slice
};

/// A short slice is one column. A long one that is strided is cut into blocks, and each block is split
/// round-robin into `fold` columns, so that a few long slices still fill every lane. Either way the order of a
/// slice's additions depends on its length alone, not on its neighbours or on how the array is divided.
struct LaneColumns {
  static constexpr Index fold = 32, longest_unfolded = 2047;
  AxisShape shape;
  bool may_fold = true;

  METRIKOS_FN bool folded() const { return may_fold && shape.length > longest_unfolded; }
  METRIKOS_FN Index per_slice() const { return folded() ? ceil_div(shape.length, block_size) * fold : 1; }
  METRIKOS_FN Index size() const { return shape.slices() * per_slice(); }

  /// The offset is that in a row-major array.
  METRIKOS_FN Column operator[](Index column) const {
    if (!folded()) return {column, offset_of(shape, column), shape.length};
    const Index inner = column % shape.inner, rest = column / shape.inner;
    const Index outer = rest / per_slice(), part = rest % per_slice(), block = part / fold * block_size;
    const Index first = block + part % fold, end = lesser(block + block_size, shape.length);
    return {outer * shape.inner + inner, (outer * shape.length + first) * shape.inner + inner,
            ceil_div(end - first, fold), first};
  }
};

/// A contiguous slice of at least this length is not a column. It fills the lanes alone, as a whole input does.
constexpr Index shortest_row = 192;

/// Unfolded columns take every pass, and give values. Folded ones take that of `stage`, and give `parts`, which
/// are merged afterwards.
struct ColumnPass : AxisPass {
  LaneColumns columns;
  Stage stage = Stage::fast;
  scalar::Sums<double>* parts = nullptr;
  scalar::Anchor<double>* anchors = nullptr;  ///< of each slice
};

/// The fewest columns that a thread takes at a time.
constexpr Index tile_size = 256;

}  // namespace metrikos::distributions
