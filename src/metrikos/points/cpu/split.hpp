// Puts points in the order of a k-d tree's leaves. Splits fall at powers of two of cells, so every aligned
// block of cells is compact and the tree's nodes need not be stored.
#pragma once

#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// Moves to the front the items whose points are below the pivot. The items may be the points themselves,
/// and others must be moved no later than those. Every item is swapped, as a branch would be mispredicted half
/// the time.
template <class Real, class... Item>
Index partition_by(const Point<Real>* points, Index count, int axis, Real pivot, Item*... items) {
  Index below = 0;
  for (Index i = 0; i < count; ++i) {
    const bool is_below = points[i].x[axis] < pivot;
    (std::swap(items[i], items[below]), ...);
    below += is_below ? 1 : 0;
  }
  return below;
}

template <class Real>
Index partition(Point<Real>* points, Index count, int axis, Real pivot, double* weights) {
  return weights == nullptr ? partition_by(points, count, axis, pivot, points)
                            : partition_by(points, count, axis, pivot, points, weights);
}

/// Splits more than one cell of points along their widest axis, with any `weights`, and returns the size of the
/// lower part.
template <class Real>
Index split_once(Point<Real>* points, Index count, double* weights);

/// Divides them until no part has more than `grain` points.
template <class Real>
void split_into_cells(Point<Real>* points, Index count, double* weights, Index grain);

/// The greatest power of two that divides x, which is infinite for 0.
inline double step_of(double x) {
  const auto bits = bit_cast<std::uint64_t>(std::fabs(x));
  const bool is_power = bits << 12 == 0;
  return x == 0 ? infinity : std::fabs(x) - (is_power ? 0 : bit_cast<double>(bits & (bits - 1)));
}

/// That of all the coordinates, or 0 if it is too fine for many pairs to share a separation.
template <class Real>
double lattice_step(const Point<Real>* points, Index count) {
  double step = infinity, largest = 0;
  for (Index i = 0; i < count; ++i) {
    for (const double x : points[i].x) {
      step = lesser(step, step_of(x));
      largest = greater(largest, std::fabs(x));
    }
    if (step < 0x1p-20 * largest) return 0;
  }
  return step;
}

/// `weights + offset`, for weights that may be null.
inline double* weights_from(double* weights, Index offset) {
  return weights == nullptr ? nullptr : weights + offset;
}

}  // namespace metrikos::points
