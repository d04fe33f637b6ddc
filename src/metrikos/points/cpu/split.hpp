// Puts points in the order of a k-d tree's leaves. Splits fall at powers of two of cells, so every aligned
// block of cells is compact and the tree's nodes need not be stored.
#pragma once

#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// Moves the points below the pivot to the front. Every point is swapped, as a branch would be mispredicted
/// half the time.
template <class Real>
Index partition(Point<Real>* points, Index count, int axis, Real pivot) {
  Index below = 0;
  for (Index i = 0; i < count; ++i) {
    const bool is_below = points[i].x[axis] < pivot;
    std::swap(points[i], points[below]);
    below += is_below ? 1 : 0;
  }
  return below;
}

/// Divides more than one cell of points across their widest axis, and returns the size of the lower part.
template <class Real>
Index split_once(Point<Real>* points, Index count);

template <class Real>
void split_into_cells(Point<Real>* points, Index count);

}  // namespace metrikos::points
