// The nearest rows of one matrix to each row of another.
#pragma once

#include "metrikos/core/portable.hpp"

namespace metrikos::distributions {

/// Row i of the first matrix, row j of the second, and their value.
struct Neighbour {
  Index i, j;
  double value;
};

/// Which neighbours to list.
struct Nearest {
  Index top_k;
  bool one_input;  ///< the two matrices are one, so j is never i

  /// The neighbours of each row, if the second matrix has `rows`. Throws InputError unless top_k is positive.
  Index count(Index rows) const;
};

}  // namespace metrikos::distributions
