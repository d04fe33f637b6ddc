// Rows of rp, the distance across the line of sight, and columns of pi, that along it. Both are squared, but
// for pi along z.

template <bool about_midpoint>
struct RpPi;

/// With z as the line of sight, the pairs lie in a cylinder along z.
template <>
struct RpPi<false> {
  static constexpr Norm norm = Norm::l2;
  static constexpr bool has_columns = true, can_wrap = true;
  static constexpr int parts = 2;
  double reach, depth;

  METRIKOS_FN explicit RpPi(const points::Grid& grid) : reach(grid.rows.highest), depth(grid.columns.highest) {}

  RpPi scaled(double factor) const {
    RpPi copy = *this;
    copy.reach *= factor * factor;
    copy.depth = greater<double>(depth * factor, std::numeric_limits<float>::min());
    return copy;
  }

  static double column_step(double step) { return step; }
  double shortest() const { return lesser(std::sqrt(reach), depth); }
  static points::Drift column_drift(const points::Spacing& lengths) { return {lengths.drift.absolute, 0}; }

  template <class V>
  METRIKOS_FN V combine(V x, V y, V z) const {
    return if_less(z, V(depth), fused(y, y, x * x), V(infinity));
  }

  template <class V>
  METRIKOS_FN auto measure(const Pair<V>& pair, V (&part)[parts]) const {
    part[0] = fused(pair.gap[1], pair.gap[1], pair.gap[0] * pair.gap[0]);
    part[1] = magnitude(pair.gap[2]);
    return both(is_less(part[0], V(reach)), is_less(part[1], V(depth)));
  }

  template <class V>
  METRIKOS_FN static Place<V> place(const V (&part)[parts]) {
    return {part[0], part[1]};
  }
};

/// The cylinder's axis depends on the pair, so boxes are tested against the sphere around it.
template <>
struct RpPi<true> : Binning<Norm::l2> {
  static constexpr Norm norm = Norm::l2;
  static constexpr bool has_columns = true, can_wrap = false;
  static constexpr int parts = 3;
  double reach, width;

  METRIKOS_FN explicit RpPi(const points::Grid& grid)
      : reach(grid.reach), width(grid.rows.highest + grid.reach * 1e-12) {}

  RpPi scaled(double factor) const {
    RpPi copy = *this;
    copy.reach *= factor * factor;
    copy.width *= factor * factor;
    return copy;
  }

  /// The second test is that of rp, with no division.
  template <class V>
  METRIKOS_FN auto measure(const Pair<V>& pair, V (&part)[parts]) const {
    part[0] = combine(pair.gap[0], pair.gap[1], pair.gap[2]);
    pair.project(part[1], part[2]);
    part[1] = part[1] * part[1];
    return both(is_less(part[0], V(reach)), is_at_most((part[0] - V(width)) * part[2], part[1]));
  }

  template <class V>
  METRIKOS_FN static Place<V> place(const V (&part)[parts]) {
    const V along = part[1] / greater(part[2], least_normal<V>());
    return {part[0] - along, along};
  }
};

struct PiAxis {
  template <bool about_midpoint>
  using Shape = RpPi<about_midpoint>;
  static constexpr bool is_closed = false;

  static std::vector<double> limits(const points::Plan& plan) {
    return points::limits_of({plan.pi_edges, {}, plan.about_midpoint() ? Norm::l2 : Norm::l1});
  }

  static double reach(const points::Plan& plan) { return std::hypot(plan.edges.back(), plan.pi_edges.back()); }
  static const std::vector<double>& edges_along_z(const points::Plan& plan) { return plan.pi_edges; }

  static double volume(const points::Plan& plan, double inner, double outer, Index column) {
    return ring_area<Norm::l2>(inner, outer) * 2 * (plan.pi_edges[column + 1] - plan.pi_edges[column]);
  }
};

/// Holds every point p whose rp about the midpoint, from some point a of a box, is within a limit. That rp is
/// 2 |a x p| / |a + p|, so it is bounded through the box's centre c and radius.
class Cone {
 public:
  Cone() = default;
  Cone(const double (&low)[3], const double (&high)[3], double squared_limit) {
    double radius = 0;
    for (int axis = 0; axis < 3; ++axis) {
      centre_[axis] = (low[axis] + high[axis]) / 2;
      const double half = greater(centre_[axis] - low[axis], high[axis] - centre_[axis]);
      radius += half * half;
      square_ += centre_[axis] * centre_[axis];
    }
    radius = std::sqrt(radius);
    // |c x p| <= radius |p| + limit (|p| + |c| + radius) / 2, and |p| <= (p^2 + far^2) / (2 far) for any far.
    const double half_limit = std::sqrt(squared_limit) / 2, far = std::sqrt(square_) + radius + half_limit;
    slope_ = (radius + half_limit) / (2 * far);
    base_ = slope_ * far * far + half_limit * (std::sqrt(square_) + radius);
    square_ *= 1 - 1e-14;  // for rounding
  }

  template <class V>
  METRIKOS_FN auto excludes(const V (&p)[3]) const {
    const V square = fused(p[2], p[2], fused(p[1], p[1], p[0] * p[0]));
    const V dot = fused(p[2], V(centre_[2]), fused(p[1], V(centre_[1]), p[0] * V(centre_[0])));
    const V most = fused(square, V(slope_), V(base_));
    return is_less(fused(most, most, dot * dot), square * V(square_));
  }

 private:
  double centre_[3] = {}, square_ = 0, slope_ = 0, base_ = 0;
};
