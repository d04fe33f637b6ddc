// Types that the device's passes share.
#pragma once

#include "metrikos/distributions/shapes.hpp"

// A host runs these kernels only to check them, and unrolling them there would take long to compile.
#if METRIKOS_DEVICE_CODE
#define METRIKOS_DEVICE_UNROLL METRIKOS_UNROLL
#else
#define METRIKOS_DEVICE_UNROLL
#endif

namespace metrikos::distributions::simt {

using Sums = scalar::Sums<double>;

struct Add {
  template <class Lane>
  METRIKOS_FN Sums operator()(const Sums& a, const scalar::Sums<Lane>& b) const {
    return {a.p + b.p,
            a.q + b.q,
            a.term + b.term,
            a.extra + b.extra,
            lesser<double>(a.least, b.least),
            lesser<double>(a.guard, b.guard)};
  }
  METRIKOS_FN Tally operator()(Tally a, const Tally& b) const { return a += b; }
};

/// Weights of either precision. Arithmetic bounds the careful pass, so one kernel can afford to serve both.
struct AnyWeights {
  const void* data;
  bool single;

  template <class Real>
  explicit AnyWeights(const Real* weights) : data(weights), single(sizeof(Real) == 4) {}

  METRIKOS_FN double operator[](Index i) const {
    return single ? static_cast<const float*>(data)[i] : static_cast<const double*>(data)[i];
  }

  METRIKOS_FN AnyWeights operator+(Index i) const {
    AnyWeights moved = *this;
    moved.data = static_cast<const char*>(data) + i * (single ? 4 : 8);
    return moved;
  }
};

}  // namespace metrikos::distributions::simt
