#include "metrikos/points/grid.hpp"

#include <algorithm>

#include "metrikos/points/bins.hpp"

namespace metrikos::points {
namespace {

std::uint64_t bits_of(double value) { return bit_cast<std::uint64_t>(value); }

/// Without columns, every pair has the column value 0, in one closed bin.
std::vector<double> column_limits(const Plan& plan) {
  if (!plan.has_columns()) return {0, 2};
  return scalar::with_second_axis(plan.second_axis().id, [&](auto axis) { return axis.limits(plan); });
}

bool has_closed_columns(const Plan& plan) {
  return !plan.has_columns() ||
         scalar::with_second_axis(plan.second_axis().id, [](auto axis) { return axis.is_closed; });
}

}  // namespace

std::vector<double> limits_of(const Plan& plan) {
  std::vector<double> limits = BinTable<double>(plan).limits;
  limits.pop_back();
  return limits;
}

RulerTable::RulerTable(std::vector<double> all)
    : limits(std::move(all)), lowest(std::nextafter(limits[limits[0] > 0 ? 0 : 1], 0.0)) {
  // The longest runs that keep the limits apart, unless the table would then be too large.
  const auto share_a_run = [&](double a, double b) {
    return a > 0 && bits_of(a) >> shift == bits_of(b) >> shift;
  };
  const auto runs = [&](int by) { return (bits_of(limits.back()) >> by) - (bits_of(lowest) >> by) + 1; };
  const std::uint64_t most_runs = std::clamp<std::uint64_t>(32 * limits.size(), 1024, 1 << 21);
  while (runs(shift) > most_runs) ++shift;
  while (shift > 0 && runs(shift - 1) <= most_runs &&
         std::adjacent_find(limits.begin(), limits.end(), share_a_run) != limits.end()) {
    --shift;
  }
  entries.resize(runs(shift));
  const std::uint64_t length = std::uint64_t{1} << shift;
  std::uint64_t start = bits_of(lowest) & -length, below = 0;
  for (std::uint64_t& entry : entries) {
    while (below < limits.size() && limits[below] <= greater(bit_cast<double>(start), lowest)) ++below;
    const auto holds = [&](std::size_t k) { return k < limits.size() && bits_of(limits[k]) - start < length; };
    entry = ((holds(below + 1) ? limits.size() + 1 : below) << shift) - start;
    if (holds(below) && !holds(below + 1)) entry += start + length - bits_of(limits[below]);
    start += length;
  }
}

Ruler RulerTable::ruler() const {
  return {entries.data(),
          limits.data(),
          lowest,
          limits.back(),
          bits_of(lowest) >> shift,
          limits.size(),
          static_cast<std::uint64_t>(shift)};
}

GridTable::GridTable(const Plan& plan)
    : rows(limits_of(plan)),
      columns(column_limits(plan)),
      grid{plan.norm,
           plan.second_axis().id,
           plan.about_midpoint(),
           plan.weighted,
           rows.ruler(),
           columns.ruler(),
           plan.has_columns() ? static_cast<int>(plan.columns()) + 2 : 1,
           rows.limits[0],
           plan.reach() * plan.reach() * (1 + 1e-12)},
      row_spacing(rows.limits, 0x1p-24, 0.01),
      column_spacing(columns.limits, 0x1p-24, 0.01, has_closed_columns(plan)) {}

}  // namespace metrikos::points
