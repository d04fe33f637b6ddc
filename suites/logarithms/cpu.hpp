// Each library's logarithm over an array, with the vectors of the current instruction set.
#pragma once

#include "metrikos/core/portable.hpp"

namespace metrikos::suites {

enum class Library { libm, sleef, highway, ours, intrinsic };

/// Counts are multiples of this.
constexpr Index log_granule = 64;

template <class Real>
struct LogLoops {
  void (*apply)(const Real* x, Real* y, Index count) = nullptr;
  double (*sum_x_log_x)(const Real* x, Index count) = nullptr;
};

/// `base` is 2, 10, or 0 for the natural logarithm. Null where the library has no such code.
template <class Real>
LogLoops<Real> cpu_loops(Library library, int base);

}  // namespace metrikos::suites
