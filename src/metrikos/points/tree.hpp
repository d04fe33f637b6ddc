// Points in cells, under a tree of bounding boxes, as the kernels read them.
#pragma once

#include "metrikos/core/huge_pages.hpp"
#include "metrikos/points/bins.hpp"

namespace metrikos::points {

template <class Real>
struct Point {
  Real x[3];
  Point() {}  // NOLINT(modernize-use-equals-default): so that a vector of them is not zeroed by one thread
};

template <class Real>
using Points = std::vector<Point<Real>>;

template <class Real>
struct Bounds {
  Real low[3], high[3];
};

/// The bounding box of an empty set: low is +inf and high is -inf.
template <class Real>
METRIKOS_FN Bounds<Real> no_bounds() {
  constexpr auto far = static_cast<Real>(infinity);
  return {{far, far, far}, {-far, -far, -far}};
}

template <class Real>
METRIKOS_FN bool is_point(const Bounds<Real>& box) {
  return box.low[0] == box.high[0] && box.low[1] == box.high[1] && box.low[2] == box.high[2];
}

/// Grows `bounds` to hold another box.
template <class Real>
METRIKOS_FN void include(Bounds<Real>& bounds, const Real (&low)[3], const Real (&high)[3]) {
  for (int axis = 0; axis < 3; ++axis) {
    bounds.low[axis] = lesser(bounds.low[axis], low[axis]);
    bounds.high[axis] = greater(bounds.high[axis], high[axis]);
  }
}

/// A cell is a number of points, not a volume, so clusters, sheets and outliers change neither memory nor
/// balance.
constexpr int cell_size = 32;
/// The tree's fan-out. A fan is also the group of sibling boxes, which are stored together.
constexpr int fan_bits = 4, fan = 1 << fan_bits;

constexpr int most_levels = 16;

/// Writes where each level's boxes start, in fans, and then their end. Returns the top level.
METRIKOS_FN int lay_out_levels(Index cells, Index* starts) {
  starts[0] = 0;
  for (int level = 0;; ++level) {
    cells = ceil_div(cells, fan);
    starts[level + 1] = starts[level] + cells;
    if (cells <= 1) return level;
  }
}

/// Uninitialised, with room for a last cell's padding. A little more address space lets a rank receive its
/// region's points in the pages that held its share.
template <class Real>
Points<Real> allocate_points(Index count) {
  Points<Real> points;
  points.reserve(count + count / 16 + cell_size);
  advise_huge_pages(points.data(), count * sizeof(Point<Real>));
  points.resize(count);
  return points;
}

/// Validated points in host memory, with what each carries.
template <class Real>
struct PointSet {
  Points<Real> points;
  std::vector<double> weights = {};  ///< empty unless the plan is weighted
  std::vector<int> patches = {};     ///< empty unless it has patches

  Index size() const { return static_cast<Index>(points.size()); }

  /// Uninitialised points, with room for a last cell's padding.
  static PointSet allocate(Index count, bool weighted, bool patched) {
    PointSet set{allocate_points<Real>(count)};
    if (weighted) {
      set.weights.reserve(count + cell_size);
      advise_huge_pages(set.weights.data(), count * sizeof(double));
      set.weights.resize(count);
    }
    set.patches.resize(patched ? count : 0);
    return set;
  }
};

/// In host or device memory. Level 0 has the cells' boxes, and the top level at most `fan` boxes.
template <class Real>
struct Tree {
  const Real* coordinates;    ///< for each cell its x, then y, then z; the last is padded with infinity
  const Real* boxes;          ///< for each `fan` of boxes: the low x of all, the low y, ..., the high z
  const Index* level_starts;  ///< in fans
  Index size;
  int top;
  const double* weights = nullptr;  ///< if there are any: for each point, and 0 for the padding
  const double* totals = nullptr;   ///< the weight in each box
  double step = 0;  ///< on a CPU: a power of two that divides every coordinate, if they lie on a coarse lattice

  METRIKOS_FN Index cells() const { return ceil_div(size, cell_size); }
  METRIKOS_FN const Real* cell(Index index) const { return coordinates + index * 3 * cell_size; }
  METRIKOS_FN Index points_in(Range cells) const {
    return lesser(cells.end * cell_size, size) - cells.begin * cell_size;
  }

  METRIKOS_FN Range cells_under(int level, Index node) const {
    return {node << fan_bits * level, lesser((node + 1) << fan_bits * level, cells())};
  }

  METRIKOS_FN const Real* box(int level, Index node) const {
    return boxes + (level_starts[level] + node / fan) * 6 * fan + node % fan;
  }

  METRIKOS_FN const double& total(int level, Index node) const {
    return totals[level_starts[level] * fan + node];
  }

  METRIKOS_FN Bounds<Real> bounds(int level, Index node) const {
    const Real* const b = box(level, node);
    return {{b[0], b[fan], b[2 * fan]}, {b[3 * fan], b[4 * fan], b[5 * fan]}};
  }

  METRIKOS_FN void load(Index index, Real (&point)[3]) const {
    const Real* const x = cell(index / cell_size) + index % cell_size;
    point[0] = x[0];
    point[1] = x[cell_size];
    point[2] = x[2 * cell_size];
  }
};

/// The pairs that one launch counts: the cells `first`, `first + stride`, ... of `a`, against all of `b`.
template <class Real>
struct Task {
  Tree<Real> a, b;
  bool same;  ///< then each unordered pair counts once
  Index first, stride, count;
  Bins<Real> bins;
  Real sides[3];

  METRIKOS_FN Index cell(Index k) const { return first + k * stride; }
};

}  // namespace metrikos::points
