#pragma once

#include "metrikos/core/array.hpp"

namespace metrikos {

/// A compressed matrix that someone else owns. Line k, a row or a column, has the `values` from starts[k] up to
/// starts[k + 1], at those `indices`. They may be in any order, and values at one index add up.
struct SparseMatrix {
  Shape shape;
  bool by_rows = true;  ///< CSR; otherwise CSC
  AnyArray starts, indices, values;

  Index lines() const { return shape.at(by_rows ? 0 : 1); }
  Index width() const { return shape.at(by_rows ? 1 : 0); }
};

}  // namespace metrikos
