// Separations of points and of boxes, written once. Included in the namespace of each lane type.
//
// Every kernel rounds a pair's separation the same way, so all give the same counts. Rounding is monotone, so
// the same operations on a box's faces bound the separation of any pair inside, with no margin.

using points::Norm;

/// A norm. A file of binnings/ defines each, and the walks of the CPU and the device serve all.
///
/// - combine(x, y, z): a pair's separation, from its differences along the axes. It never falls as one grows.
/// - ignores_signs: whether combine() may be given negative differences.
/// - keeps_whole_numbers: whether combine() of whole numbers is one.
/// - separation_at(r): the separation of a pair at the distance r, which turns an edge into a limit. It is a
///   power of r, and distance_at() is its inverse.
/// - unit_ball, unit_disc: the volume and the area within a distance of 1, for the analytic RR.
template <Norm norm>
struct Binning;

template <Norm norm>
double ring_area(double inner, double outer) {
  return Binning<norm>::unit_disc * (outer - inner) * (outer + inner);
}

template <Norm norm>
double shell_volume(double inner, double outer) {
  return Binning<norm>::unit_ball * (outer - inner) * (inner * inner + inner * outer + outer * outer);
}

// The other files of binnings/ place a pair in a Grid. Each has these members, and
// `norm`, `has_columns` and `can_wrap` (whether it allows a periodic box):
//
// - combine(x, y, z), as above, and `reach`: no pair is counted whose separation is that or more.
// - measure(pair, part): whether the pair may be in a bin, and the `parts` numbers that place() needs. Most
//   pairs go no further, so it leaves divisions to place().
// - place(part): the values to look up among the limits of the rows and of the columns.
// - scaled(factor): the binning with every length multiplied by that, for points in f32.
//
// One that can wrap gets a first pass in f32. It may not read a pair's `sum`, its part[0] is the row, and it
// has:
//
// - column_step(step): what a column's value is a multiple of, if the differences are multiples of `step`; or
// 0.
// - shortest(): the least of the lengths at which measure() turns a pair away.
// - column_drift(spacing): how far an error in the differences moves a column, for each unit of that error, and
//   for each unit of its ratio to the row's distance.
//
// A 2-D binning also has a struct that describes its second axis, and a row in METRIKOS_SECOND_AXES:
//
// - Shape<about_midpoint>: the struct above, for each line of sight.
// - limits(plan): the columns' edges, as place() gives its values. With `is_closed`, no value reaches the last.
// - reach(plan): the distance from which no pair is counted.
// - edges_along_z(plan): those that must not pass half of a periodic box's height.
// - volume(plan, inner, outer, column): that of a bin around a point, for the analytic RR of uniform points.

template <class V>
struct Pair {
  V gap[3], sum[3];  ///< of the two points

  /// With l twice the midpoint, gives gap . l and l . l.
  METRIKOS_FN void project(V& dot, V& square) const {
    dot = fused(gap[2], sum[2], fused(gap[1], sum[1], gap[0] * sum[0]));
    square = fused(sum[2], sum[2], fused(sum[1], sum[1], sum[0] * sum[0]));
  }
};

template <class V>
struct Place {
  V row, column;
};

/// A divisor that is 0 is raised to this.
template <class V>
METRIKOS_FN V least_normal() {
  return by_precision<V>(0x1p-126F, 0x1p-1022);
}

#include "metrikos/points/binnings/all-inl.hpp"

/// Calls `body` with the struct of a second axis, which is not `none`.
template <class Body>
auto with_second_axis(points::SecondAxis axis, const Body& body) {
#define METRIKOS_ROW(name, option, Type, Struct, help) \
  if (axis == points::SecondAxis::name) return body(Struct());
  METRIKOS_SECOND_AXES(METRIKOS_ROW)
#undef METRIKOS_ROW
  __builtin_unreachable();
}

/// Calls `body` with the binning of the grid.
template <class Body>
auto with_binning(const points::Grid& grid, const Body& body) {
#define METRIKOS_ROW(name, option, Type, Struct, help) \
  if (grid.second_axis == points::SecondAxis::name)    \
    return grid.about_midpoint ? body(Struct::Shape<true>(grid)) : body(Struct::Shape<false>(grid));
  METRIKOS_SECOND_AXES(METRIKOS_ROW)
#undef METRIKOS_ROW
  return points::with_norm(grid.norm, [&](auto norm) { return body(Shells<decltype(norm)::value>(grid)); });
}

template <Norm norm, class V>
METRIKOS_FN V combine(V x, V y, V z) {
  return Binning<norm>::combine(x, y, z);
}

template <Norm norm, bool wraps, class V>
METRIKOS_FN V difference(V a, V b, V side) {
  if constexpr (wraps) {
    const V gap = magnitude(a - b), nearest = lesser(gap, side - gap);
    // It is negative for the infinity that pads a cell.
    return Binning<norm>::ignores_signs ? nearest : magnitude(nearest);
  } else {
    return Binning<norm>::ignores_signs ? a - b : magnitude(a - b);
  }
}

template <Norm norm, bool wraps, class V>
METRIKOS_FN V separation(const V (&a)[3], const V (&b)[3], const V (&sides)[3]) {
  return combine<norm>(difference<norm, wraps>(a[0], b[0], sides[0]),
                       difference<norm, wraps>(a[1], b[1], sides[1]),
                       difference<norm, wraps>(a[2], b[2], sides[2]));
}

template <Norm norm, bool wraps, class V>
METRIKOS_FN Pair<V> pair_of(const V (&a)[3], const V (&b)[3], const V (&sides)[3]) {
  return {{difference<norm, wraps>(a[0], b[0], sides[0]), difference<norm, wraps>(a[1], b[1], sides[1]),
           difference<norm, wraps>(a[2], b[2], sides[2])},
          {a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}

template <class V>
struct Reach {
  V near, far;
  V direct;  ///< negative when some pair may be nearer through a face of the periodic box
};

/// Bounds the separations of the pairs from two boxes. The sides of an open space are infinite.
template <class Shape, class V>
METRIKOS_FN Reach<V> reach_by(const Shape& shape, const V (&a_low)[3], const V (&a_high)[3],
                              const V (&b_low)[3], const V (&b_high)[3], const V (&sides)[3]) {
  V near[3], far[3], direct(0);
  METRIKOS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const V least = greater(greater(a_low[axis] - b_high[axis], b_low[axis] - a_high[axis]), V(0));
    const V most = greater(a_high[axis] - b_low[axis], b_high[axis] - a_low[axis]);
    near[axis] = lesser(least, sides[axis] - most);
    far[axis] = lesser(most, sides[axis] - least);
    direct = lesser(direct, sides[axis] - most - most);
  }
  return {shape.combine(near[0], near[1], near[2]), shape.combine(far[0], far[1], far[2]), direct};
}

/// The least separation of a point from a box. It is infinite for the points that pad a cell.
template <bool wraps, class Shape, class V>
METRIKOS_FN V nearest_by(const Shape& shape, const V (&point)[3], const V (&low)[3], const V (&high)[3],
                         const V (&sides)[3]) {
  V near[3];
  METRIKOS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    near[axis] = greater(greater(low[axis] - point[axis], point[axis] - high[axis]), V(0));
    if constexpr (wraps) {
      near[axis] = magnitude(
          lesser(near[axis], sides[axis] - greater(high[axis] - point[axis], point[axis] - low[axis])));
    }
  }
  return shape.combine(near[0], near[1], near[2]);
}

template <Norm norm, bool wraps, class V>
METRIKOS_FN V nearest(const V (&point)[3], const V (&low)[3], const V (&high)[3], const V (&sides)[3]) {
  return nearest_by<wraps>(Binning<norm>(), point, low, high, sides);
}
