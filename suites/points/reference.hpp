// The definition, in f64 over a plain grid. It shares no code with the kernels.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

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

/// The definition of a pair's bin, in f64.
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

struct WeightedPoint {
  Triple x;
  double weight;
};

class ReferenceCounts {
 public:
  /// The points are inside the box, if there is one.
  ReferenceCounts(points::Plan plan, const std::vector<WeightedPoint>& all)
      : plan_(std::move(plan)), bins_(plan_) {
    for (int axis = 0; axis < 3; ++axis) {
      widths_[axis] = plan_.reach() * 0.5001;
      periods_[axis] = plan_.box ? std::max(std::floor((*plan_.box)[axis] / widths_[axis]), 2.0) : 0;
      if (plan_.box) widths_[axis] = (*plan_.box)[axis] / periods_[axis];
    }
    for (const WeightedPoint& point : all) grid_[cube_of(point.x)].push_back(point);
  }

  /// The pairs of every `parts`-th cube, starting at `part`, among those that `is_own(cube)` picks. A pair of
  /// cubes belongs to the lower.
  template <class IsOwn>
  points::Tally count(Index part, Index parts, const IsOwn& is_own) const {
    points::Counts counts(plan_.bins());
    std::vector<long double> sums(plan_.weighted ? plan_.bins() : 0);
    Index turn = 0;
    for (const auto& [place, own] : grid_) {
      if (turn++ % parts != part || !is_own(place)) continue;
      for (const Triple& other_place : neighbours(place)) {
        const auto other = grid_.find(other_place);
        if (other != grid_.end()) add(own, other->second, counts, sums);
      }
    }
    return {counts, {sums.begin(), sums.end()}};
  }

  /// A cube is a little over half of the reach wide, so pairs are at most two cubes apart.
  Triple cube_of(const Triple& point) const {
    return wrapped({std::floor(point[0] / widths_[0]), std::floor(point[1] / widths_[1]),
                    std::floor(point[2] / widths_[2])});
  }

  Triple wrapped(Triple place) const {
    for (int axis = 0; plan_.box && axis < 3; ++axis)
      place[axis] += place[axis] < 0 ? periods_[axis] : place[axis] >= periods_[axis] ? -periods_[axis] : 0;
    return place;
  }

 private:
  /// The cube and the higher ones within two of it.
  std::vector<Triple> neighbours(const Triple& place) const {
    std::vector<Triple> all;
    for (const int x : {-2, -1, 0, 1, 2}) {
      for (const int y : {-2, -1, 0, 1, 2}) {
        for (const int z : {-2, -1, 0, 1, 2}) {
          if (const Triple near = wrapped({place[0] + x, place[1] + y, place[2] + z}); near >= place)
            all.push_back(near);
        }
      }
    }
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  void add(const std::vector<WeightedPoint>& a, const std::vector<WeightedPoint>& b, points::Counts& counts,
           std::vector<long double>& sums) const {
    const points::Sides sides = plan_.box.value_or(points::Sides{infinity, infinity, infinity});
    const double beyond = plan_.norm == points::Norm::l2 ? 1.001 * plan_.reach() * plan_.reach() : infinity;
    std::vector<std::pair<Triple, std::size_t>> near(b.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
      std::size_t found = 0;
      for (std::size_t j = &a == &b ? i + 1 : 0; j < b.size(); ++j) {
        const auto gap = [&](int axis) {
          const double direct = std::fabs(a[i].x[axis] - b[j].x[axis]);
          return std::min(direct, sides[axis] - direct);
        };
        const double x = gap(0), y = gap(1), z = gap(2);
        near[found] = {{x, y, z}, j};
        found += x * x + y * y + z * z > beyond ? 0 : 1;
      }
      for (std::size_t k = 0; k < found; ++k) {
        const WeightedPoint& other = b[near[k].second];
        const Index bin = bins_.bin_of(a[i].x, other.x, near[k].first);
        if (bin < 0) continue;
        ++counts[bin];
        if (plan_.weighted) sums[bin] += a[i].weight * other.weight;
      }
    }
  }

  points::Plan plan_;
  ReferenceBins bins_;
  Triple widths_{}, periods_{};
  std::map<Triple, std::vector<WeightedPoint>> grid_;
};

}  // namespace metrikos::suites
