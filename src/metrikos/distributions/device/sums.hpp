// Types that the device's passes share.
#pragma once

#include "metrikos/distributions/shapes.hpp"

// A host runs these kernels only to check them, and unrolling them there would take long to compile.
#if METRIKOS_DEVICE_CODE
#define METRIKOS_DEVICE_UNROLL METRIKOS_UNROLL
#define METRIKOS_NO_UNROLL _Pragma("unroll 1")
#else
#define METRIKOS_NO_UNROLL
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

/// Any vector pass over every `step`-th of the elements `range`, in f64, whatever is stored. Fast passes over
/// plain floats have kernels of their own.
template <class F>
METRIKOS_FN Tally tally_of_any(const Pass& pass, const Stretch& input, Range range, Index step) {
  const int run = pass.thorough ? 1 : 4;
  const scalar::Anchor<double> anchor{pass.sum_p, pass.sum_q, pass.peak_p, pass.peak_q};
  // The frame is that of the lanes that were asked for, since the host reads the sums in its scale.
  const bool steady = pass.is_steady(), single = pass.stage == Stage::steady;
  scalar::LogFrame<double> logs{};
  scalar::WeightFrame<double> weights{};
  if (steady && pass.logs) logs = logs.of(anchor, F::compares, pass.normalize, single);
  if (steady && !pass.logs) weights = weights.of(anchor, F::compares, pass.normalize, single);
  Tally tally;
  for (Index i = range.begin; i < range.end;) {
    Sums sums;
    METRIKOS_NO_UNROLL
    for (int k = 0; k < run && i < range.end; ++k, i += step) {
      double x = input.p[i], y = F::inputs == 2 ? input.q[i] : x;
      if (pass.omits_nan && (x != x || y != y)) continue;
      if (steady && pass.logs) {
        F::add_steadily(sums, logs.pair(x, y), pass.parameter);
      } else if (steady) {
        F::add_steadily(sums, weights.pair(x, y), pass.parameter);
      } else if (pass.stage == Stage::peaks) {
        scalar::PeaksFormula::add(sums, x, y, 0.0);
      } else {
        if (pass.logs) x = scalar::weight_of(x, pass.peak_p);
        if (pass.logs) y = F::inputs == 2 ? scalar::weight_of(y, pass.peak_q) : x;
        pass.formula == Formula::totals ? scalar::TotalsFormula::add(sums, x, y, 0.0)
                                        : F::add(sums, x, y, pass.parameter);
      }
    }
    tally.sum[0] += sums.p;
    tally.sum[1] += sums.q;
    tally.sum[2] += sums.term;
    tally.sum[3] += sums.extra;
    tally.low[0] = lesser(sums.least, tally.low[0]);
    tally.low[1] = lesser(sums.guard, tally.low[1]);
  }
  return tally;
}

}  // namespace metrikos::distributions::simt
