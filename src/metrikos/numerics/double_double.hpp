#pragma once

#include "metrikos/core/portable.hpp"

namespace metrikos {

/// A number held as high + low, about 106 bits.
struct DoubleDouble {
  double high = 0, low = 0;

  /// Knuth's two-sum: `low` takes exactly what rounding drops from `high`.
  METRIKOS_FN DoubleDouble& operator+=(double x) {
    const double sum = high + x;
    const double part = sum - high;
    low += (high - (sum - part)) + (x - part);
    high = sum;
    return *this;
  }

  METRIKOS_FN DoubleDouble& operator+=(const DoubleDouble& other) { return (*this += other.high) += other.low; }

  /// Renormalises: the same number with `high` the double nearest to it.
  METRIKOS_FN DoubleDouble tidy() const { return DoubleDouble{high, 0} += low; }

  /// An infinite sum has no low part, only a NaN in its place.
  METRIKOS_FN double value() const { return low == low ? high + low : high; }
};

}  // namespace metrikos
