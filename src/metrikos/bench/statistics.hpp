// Medians and their confidence intervals.
#pragma once

#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos::bench {

/// A median with its 95% confidence interval, from order statistics. That takes six values; with fewer, the
/// ends are NaN.
struct Estimate {
  double median = not_a_number, low = not_a_number, high = not_a_number;

  /// Whether half of the interval's width is at most this fraction of the median.
  bool is_within(double fraction) const { return high - low <= 2 * fraction * median; }
};

Estimate estimate(std::vector<double> values);

/// Whether the median is too unsure to be used: its interval, or the range of values that are too few for one,
/// is wider than 20% of it on each side.
bool is_noisy(const std::vector<double>& values);

/// Half the distance between the quartiles, over the median.
double spread(std::vector<double> values);

/// Each time over the median of the other times; NaN if there is one time.
std::vector<double> over_the_others(const std::vector<double>& times);

/// A host that takes this many times as long as the others is slow.
constexpr double slow_ratio = 1.2;

constexpr std::size_t most_periods = 10;

/// The median of the positive figures in each period of a soak test's rounds. A period has at least five
/// rounds, unless there is only one.
std::vector<double> by_period(const std::vector<double>& rounds);

}  // namespace metrikos::bench
