// The bins of counts that are not plain: with weights, or with columns of mu or pi. These are always in f64.
#pragma once

#include "metrikos/points/plan.hpp"
#include "metrikos/points/spacing.hpp"

namespace metrikos::points {

/// Finds a value's slot, the number of limits at or below it, with one load. In host or device memory.
///
/// A run is 2^shift consecutive bit patterns. Adding a run's entry to a value's bits gives the slot in the bits
/// above `shift`. If the run holds a limit, the entry is such that the sum carries from that limit on.
struct Ruler {
  const std::uint64_t* entries;
  const double* limits;
  double lowest, highest;  ///< these stand for all values beyond them
  std::uint64_t first_run, count, shift;

  METRIKOS_FN std::uint64_t slot_of(double value) const {
    value = lesser(greater(value, lowest), highest);
    const auto bits = bit_cast<std::uint64_t>(value);
    std::uint64_t slot = (entries[(bits >> shift) - first_run] + bits) >> shift;
    if (__builtin_expect(slot <= count, 1)) return slot;
    slot = 0;  // the run holds several limits
    for (std::uint64_t end = count; slot < end;) {
      const std::uint64_t middle = (slot + end) / 2;
      value >= limits[middle] ? slot = middle + 1 : end = middle;
    }
    return slot;
  }
};

/// Owns what a Ruler points to.
struct RulerTable {
  /// Two or more limits, which are not negative and never fall.
  explicit RulerTable(std::vector<double> all);

  Ruler ruler() const;

  std::vector<double> limits;
  std::vector<std::uint64_t> entries;
  double lowest;
  int shift = 52;  ///< at first a double's mantissa bits, so that a run is one binade
};

/// The plan's edges as the kernels compare them: squared, under the l2 norm.
std::vector<double> limits_of(const Plan& plan);

/// A pair's slot is its row's slot times `stride`, plus its column's.
struct Grid {
  Norm norm;
  SecondAxis second_axis;
  bool about_midpoint, weighted;
  Ruler rows, columns;
  int stride;    ///< 1 without columns
  double floor;  ///< the first row's limit
  double reach;  ///< the squared distance from which no pair counts, with room for rounding

  METRIKOS_FN int slots() const { return static_cast<int>(rows.count + 1) * stride; }
};

/// Owns what a Grid points to.
class GridTable {
 public:
  /// Throws InputError for a bad plan.
  explicit GridTable(const Plan& plan);
  GridTable(const GridTable&) = delete;
  GridTable& operator=(const GridTable&) = delete;

  RulerTable rows, columns;
  Grid grid;
  Spacing row_spacing, column_spacing;  ///< in f32
};

}  // namespace metrikos::points
