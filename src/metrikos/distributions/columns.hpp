// Many distributions at once on a CPU, seen as columns: strided runs of elements that one lane sums.
#pragma once

#include "metrikos/distributions/axis_pass.hpp"

namespace metrikos::distributions {

struct Column {
  Index slice, offset, steps;
};

/// A short slice is one column. A long one is cut into blocks, and each block dealt out to `fold` columns, so
/// that a few long slices still fill every lane. Either way the order of a slice's additions depends on its
/// length alone, not on its neighbours or on how the array is divided.
struct Columns {
  static constexpr Index fold = 32, longest_unfolded = 2047;
  AxisShape shape;

  METRIKOS_FN bool folded() const { return shape.length > longest_unfolded; }
  METRIKOS_FN Index per_slice() const { return folded() ? ceil_div(shape.length, block_size) * fold : 1; }
  METRIKOS_FN Index size() const { return shape.slices() * per_slice(); }
  METRIKOS_FN Index stride() const { return folded() ? fold * shape.inner : shape.inner; }

  METRIKOS_FN Column operator[](Index column) const {
    if (shape.inner == 1 && !folded()) return {column, column * shape.length, shape.length};
    const Index inner = column % shape.inner, rest = column / shape.inner;
    if (!folded()) return {column, rest * shape.length * shape.inner + inner, shape.length};
    const Index outer = rest / per_slice(), part = rest % per_slice(), block = part / fold * block_size;
    const Index first = block + part % fold, end = lesser(block + block_size, shape.length);
    return {outer * shape.inner + inner, (outer * shape.length + first) * shape.inner + inner,
            ceil_div(end - first, fold)};
  }
};

/// Unfolded columns give values. Folded ones give `parts`, which are merged afterwards.
template <class Real>
struct ColumnPass : AxisPass<Real> {
  Columns columns;
  scalar::Sums<double>* parts;
};

/// The fewest columns that a thread takes at a time.
constexpr Index tile_size = 256;

}  // namespace metrikos::distributions
