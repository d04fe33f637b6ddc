#include "metrikos/points/cpu/split.hpp"

#include <algorithm>

#include "metrikos/numerics/random.hpp"

namespace metrikos::points {
namespace {

/// Judged by a sample, which an outlier is unlikely to be in.
template <class Real>
int widest_axis(const Point<Real>* points, Index count) {
  Point<Real> low = points[0], high = points[0];
  for (Index i = 0; i < count; i += ceil_div(count, 64)) {
    for (int axis = 0; axis < 3; ++axis) {
      low.x[axis] = lesser(low.x[axis], points[i].x[axis]);
      high.x[axis] = greater(high.x[axis], points[i].x[axis]);
    }
  }
  const Real extents[3] = {high.x[0] - low.x[0], high.x[1] - low.x[1], high.x[2] - low.x[2]};
  return static_cast<int>(std::max_element(extents, extents + 3) - extents);
}

/// A coordinate that about `wanted` of the points are below. In a long range it errs towards the middle, so
/// that the part left to search is the short one.
template <class Real>
Real pivot_for(const Point<Real>* points, Index count, int axis, Index wanted) {
  const auto at = [&](Index i) { return points[i].x[axis]; };
  if (count < 512) {
    const Real a = at(0), b = at(count / 2), c = at(count - 1);
    if (4 * wanted < count) return lesser(a, lesser(b, c));
    if (4 * wanted > 3 * count) return greater(a, greater(b, c));
    return greater(lesser(a, b), lesser(greater(a, b), c));
  }
  std::array<Real, 511> sample;
  const Index size = lesser<Index>(count / 64, sample.size());
  const Random random(count);
  for (Index k = 0; k < size; ++k)
    sample[k] = at(static_cast<Index>(random.uniform(k) * static_cast<double>(count)));
  const Index rank = wanted * size / count + (4 * wanted < count ? 2 : 4 * wanted > 3 * count ? -2 : 0);
  std::nth_element(sample.begin(), sample.begin() + rank, sample.begin() + size);
  return sample[rank];
}

}  // namespace

template <class Real>
Index split_once(Point<Real>* points, Index count, double* weights) {
  Index lower = cell_size;
  while (2 * lower < count) lower *= 2;
  const int axis = widest_axis(points, count);
  // The last few points may fall on either side: boxes are measured afterwards, so they only overlap a little.
  const Index slack = lower / 32;
  for (Range left = {0, count}; lesser(lower - left.begin, left.end - lower) > 0 && left.size() > 2 * slack;) {
    Point<Real>* const first = points + left.begin;
    const Real pivot = pivot_for(first, left.size(), axis, lower - left.begin);
    double* const left_weights = weights_from(weights, left.begin);
    Index below = partition(first, left.size(), axis, pivot, left_weights);
    if (below == 0) {  // the pivot is the least, and there may be many like it
      below = partition(first, left.size(), axis, std::nextafter(pivot, std::numeric_limits<Real>::infinity()),
                        left_weights);
      if (left.begin + below >= lower) break;
    }
    (left.begin + below <= lower ? left.begin : left.end) = left.begin + below;
  }
  return lower;
}

template <class Real>
void split_into_cells(Point<Real>* points, Index count, double* weights, Index grain) {
  if (count <= grain) return;
  const Index lower = split_once(points, count, weights);
  split_into_cells(points, lower, weights, grain);
  split_into_cells(points + lower, count - lower, weights_from(weights, lower), grain);
}

template Index split_once(Point<float>*, Index, double*);
template Index split_once(Point<double>*, Index, double*);
template void split_into_cells(Point<float>*, Index, double*, Index);
template void split_into_cells(Point<double>*, Index, double*, Index);

}  // namespace metrikos::points
