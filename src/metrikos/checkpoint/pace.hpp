#pragma once

#include <algorithm>

#include "metrikos/core/portable.hpp"

namespace metrikos::checkpoint {

/// A driver works at least this many times as long as it takes to gather its state.
constexpr double work_per_keep = 100;

/// How many items the next step takes, if it is to last about a given time.
class Pace {
 public:
  explicit Pace(Index fewest) : fewest_(fewest), size_(fewest) {}

  Index size() const { return size_; }

  /// After a step of size() items. Growth is limited, since a small step may have missed the costly items. On a
  /// busy node even the least step may take long, so the steps outgrow the quickest one, and seldom shrink.
  void adapt(double seconds, double wanted_seconds) {
    constexpr double most_growth = 4, most_excess = 3, least_over_quickest = 10, most_items = 0x1p50;
    quickest_ = lesser(quickest_, seconds);
    const double aim =
        std::clamp(least_over_quickest * quickest_, wanted_seconds, most_excess * wanted_seconds);
    const double factor = seconds > most_excess * aim   ? 0.5
                          : seconds * most_growth > aim ? greater(aim / seconds, 1.0)
                                                        : most_growth;
    size_ = static_cast<Index>(
        std::clamp(static_cast<double>(size_) * factor, static_cast<double>(fewest_), most_items));
  }

 private:
  Index fewest_, size_;
  double quickest_ = infinity;
};

}  // namespace metrikos::checkpoint
