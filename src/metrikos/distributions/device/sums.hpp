// Types that the device's passes share.
#pragma once

#include "metrikos/distributions/backend.hpp"
#include "metrikos/distributions/passes/careful.hpp"

namespace metrikos::distributions::device {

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
  METRIKOS_FN PassSums operator()(PassSums a, const PassSums& b) const { return a += b; }
};

/// A thread's next few elements, whose loads are in flight together.
class Prefetched {
 public:
  static constexpr int size = 4;

  /// Takes every `step`-th element of `range`. The last one of the range stands for those past its end.
  METRIKOS_FN void load(const Source& source, Range range, Index step) {
    Index at[size];
    METRIKOS_DEVICE_UNROLL
    for (int k = 0; k < size; ++k) at[k] = source.origin + index(range, step, k) * source.step;
    load_elements(source.data, source.type, at, values_);
  }

  /// The same for the second input, which may not be stored.
  METRIKOS_FN void load_q(const Segment& input, Range range, Index step) {
    if (!input.has_product()) return load(input.q, range, step);
    METRIKOS_DEVICE_UNROLL
    for (int k = 0; k < size; ++k) values_[k] = input.q_at(index(range, step, k));
  }

  /// Shifts the others down, since an array that is indexed at run time would spill from the registers.
  METRIKOS_FN double pop() {
    const double first = values_[0];
    METRIKOS_DEVICE_UNROLL
    for (int k = 1; k < size; ++k) values_[k - 1] = values_[k];
    return first;
  }

 private:
  METRIKOS_FN static Index index(Range range, Index step, int k) {
    return lesser(range.begin + k * step, range.end - 1);
  }

  double values_[size] = {};
};

/// Any vector pass over every `step`-th of the elements `range`, in f64, whatever is stored. Fast passes over
/// plain floats have kernels of their own.
template <class F>
METRIKOS_FN PassSums sum_any(const Pass& pass, const Segment& input, Range range, Index step) {
  const int run = pass.thorough ? 1 : Prefetched::size;
  const scalar::Anchor<double> anchor{pass.sum_p, pass.sum_q, pass.peak_p, pass.peak_q};
  // The frame is that of the lanes that were asked for, since the host reads the sums in its scale.
  const bool steady = pass.is_steady(), single = pass.f32_lanes;
  scalar::LogFrame<double> logs{};
  scalar::WeightFrame<double> weights{};
  if (steady && pass.logs) logs = logs.of(anchor, F::compares, pass.normalize, single);
  if (steady && !pass.logs) weights = weights.of(anchor, F::compares, pass.normalize, single);
  PassSums total;
  for (Index i = range.begin; i < range.end;) {
    Prefetched p, q;
    p.load(input.p, {i, range.end}, step);
    if (F::inputs == 2) q.load_q(input, {i, range.end}, step);
    Sums sums;
    METRIKOS_NO_UNROLL
    for (int k = 0; k < run && i < range.end; ++k, i += step) {
      double x = p.pop(), y = F::inputs == 2 ? q.pop() : x;
      if (pass.omits_nan && (x != x || y != y)) continue;
      if (steady && pass.logs) {
        F::add_steadily(sums, logs.pair(x, y), pass.parameter);
      } else if (steady) {
        F::add_steadily(sums, weights.pair(x, y), pass.parameter);
      } else if (pass.stage == Stage::peaks) {
        scalar::PeaksFormula::add(sums, x, y, 0.0);
      } else {
        if (pass.logs) x = scalar::weight_of(x, pass.peak_p);
        if (pass.logs) y = F::inputs == 2 ? scalar::weight_of(y, pass.peak_q, F::takes_log_of_q) : x;
        pass.formula == Formula::totals ? scalar::TotalsFormula::add(sums, x, y, 0.0)
                                        : F::add(sums, x, y, pass.parameter);
      }
    }
    total.sum[0] += sums.p;
    total.sum[1] += sums.q;
    total.sum[2] += sums.term;
    total.sum[3] += sums.extra;
    total.low[0] = lesser(sums.least, total.low[0]);
    total.low[1] = lesser(sums.guard, total.low[1]);
  }
  return total;
}

}  // namespace metrikos::distributions::device
