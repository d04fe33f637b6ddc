// The definition of a pair's bin. It shares no code with the kernels.
#pragma once

#include <algorithm>
#include <cmath>

#include "metrikos/points/plan.hpp"

namespace metrikos::suites {

/// Each binning's definition, with the rounding that the documentation promises. The tests use it too.
template <class Real>
Real separation(points::Norm norm, Real x, Real y, Real z) {
  switch (norm) {
    case points::Norm::l2: return std::fma(z, z, std::fma(y, y, x * x));
    case points::Norm::l1: return x + y + z;
    case points::Norm::max: return std::max({x, y, z});
  }
  throw InputError("this norm has no definition");
}

using Triple = std::array<double, 3>;

/// In f64.
class ReferenceBins {
 public:
  explicit ReferenceBins(const points::Plan& plan) : plan_(plan), rows_(plan.edges), columns_(plan.pi_edges) {
    for (double& limit : rows_) limit = separation(plan.norm, plan.distance_at(limit), 0.0, 0.0);
    for (double& limit : columns_) limit *= plan.about_midpoint() ? limit : 1;
    for (Index k = 0; k < plan.mu_bins; ++k)
      columns_.push_back(static_cast<double>(k * k) / static_cast<double>(plan.mu_bins * plan.mu_bins));
    if (plan.mu_bins > 0) columns_.push_back(infinity);
  }

  /// The bin, counted row by row, or -1. `gap` is the pair's distance along each axis.
  Index bin_of(const Triple& a, const Triple& b, const Triple& gap) const {
    const double apart = separation(plan_.norm, gap[0], gap[1], gap[2]);
    if (!plan_.has_columns()) return find(rows_, apart);
    double along = gap[2], sight = 1;  // pi^2 is along^2 / sight
    if (plan_.about_midpoint()) {
      const Triple l = {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
      along = std::fma(a[2] - b[2], l[2], std::fma(a[1] - b[1], l[1], (a[0] - b[0]) * l[0]));
      sight = separation(points::Norm::l2, l[0], l[1], l[2]);
    }
    const bool is_mu = plan_.mu_bins > 0;
    const double divisor = is_mu ? apart * sight : sight, second = divisor > 0 ? along * along / divisor : 0;
    const double first = is_mu                    ? apart
                         : plan_.about_midpoint() ? std::max(apart - second, 0.0)
                                                  : separation(points::Norm::l2, gap[0], gap[1], 0.0);
    const Index row = find(rows_, first),
                column = find(columns_, is_mu || plan_.about_midpoint() ? second : along);
    return row < 0 || column < 0 ? -1 : row * plan_.columns() + column;
  }

  /// The separations at the edges.
  const std::vector<double>& row_limits() const { return rows_; }

 private:
  /// A binary search whose steps do not depend on the data.
  static Index find(const std::vector<double>& limits, double value) {
    if (value < limits[0] || value >= limits.back()) return -1;
    std::size_t bin = 0;
    for (std::size_t left = limits.size(); left > 1; left -= left / 2)
      bin += limits[bin + left / 2] <= value ? left / 2 : 0;
    return static_cast<Index>(bin);
  }

  points::Plan plan_;
  std::vector<double> rows_, columns_;
};

}  // namespace metrikos::suites
