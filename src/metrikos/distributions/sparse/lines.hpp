// Single lines of a sparse or a dense matrix, and how two are laid side by side.
#pragma once

#include "metrikos/distributions/passes/source.hpp"

namespace metrikos::distributions {

/// The stored values of a line, in order of index.
struct Line {
  Index size;
  Source values;
  const void* indices;  ///< of the whole matrix; null for a dense line
  bool wide_indices;
  Index first;  ///< the place of the line's first index

  METRIKOS_FN Index index(Index k) const {
    if (indices == nullptr) return k;
    return wide_indices ? static_cast<const Index*>(indices)[first + k]
                        : static_cast<const std::int32_t*>(indices)[first + k];
  }
};

/// A merge join by index, which writes a.size + b.size pairs. Each shared index leaves a pair of zeros at the
/// end, or of `padding` and zero beyond the lines' `width`.
METRIKOS_FN void merge_lines(const Line& a, const Line& b, Index width, double padding, double* first,
                             double* second) {
  for (Index i = 0, j = 0, k = 0; k < a.size + b.size; ++k) {
    const Index left = i < a.size ? a.index(i) : width, right = j < b.size ? b.index(j) : width;
    const bool takes_a = left <= right && i < a.size, takes_b = right <= left && j < b.size;
    first[k] = takes_a ? a.values[i] : k < width ? 0 : padding;
    second[k] = takes_b ? b.values[j] : 0;
    i += takes_a ? 1 : 0;
    j += takes_b ? 1 : 0;
  }
}

}  // namespace metrikos::distributions
