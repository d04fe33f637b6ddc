// Medians, and how sure they are.
#pragma once

#include "metrikos/bench/case.hpp"

namespace metrikos::bench {

/// A median with its 95% confidence interval, from order statistics. That takes six values; with fewer, the
/// ends are NaN.
struct Estimate {
  double median = not_a_number, low = not_a_number, high = not_a_number;

  /// Whether half of the interval's width is at most this fraction of the median.
  bool is_within(double fraction) const { return high - low <= 2 * fraction * median; }
};

Estimate estimate(Values values);

/// Whether the median is too unsure to be used: its interval, or the range of values that are too few for one,
/// is wider than 20% of it on each side.
bool is_noisy(const Values& values);

/// Half the distance between the quartiles, over the median.
double spread(Values values);

/// Each time over the median of the other times; NaN if there is one time.
Values over_the_others(const Values& times);

}  // namespace metrikos::bench
