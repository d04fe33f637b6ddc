// Rows of the distance s, and columns of mu, the cosine of the angle to the line of sight. Both are squared.

template <bool about_midpoint>
struct SMu : Binning<Norm::l2> {
  static constexpr Norm norm = Norm::l2;
  static constexpr bool has_columns = true, can_wrap = !about_midpoint;
  static constexpr int parts = about_midpoint ? 3 : 2;
  double reach;

  METRIKOS_FN explicit SMu(const points::Grid& grid) : reach(grid.rows.highest) {}

  SMu scaled(double factor) const {
    SMu copy = *this;
    copy.reach *= factor * factor;
    return copy;
  }

  static double column_step(double /*step*/) { return 0; }
  double shortest() const { return distance_at(reach); }

  /// An error turns the pair by no more than its ratio to s, and mu moves no more than that angle.
  static points::Drift column_drift(const points::Spacing& squares) { return {0, 2 * squares.drift.relative}; }

  template <class V>
  METRIKOS_FN auto measure(const Pair<V>& pair, V (&part)[parts]) const {
    part[0] = combine(pair.gap[0], pair.gap[1], pair.gap[2]);
    if constexpr (about_midpoint) {
      pair.project(part[1], part[2]);
    } else {
      part[1] = pair.gap[2];
    }
    return is_less(part[0], V(reach));
  }

  /// mu is 0 where there is no direction to measure.
  template <class V>
  METRIKOS_FN static Place<V> place(const V (&part)[parts]) {
    const V lengths = about_midpoint ? part[0] * part[parts - 1] : part[0];
    return {part[0], part[1] * part[1] / greater(lengths, least_normal<V>())};
  }
};

struct MuAxis {
  template <bool about_midpoint>
  using Shape = SMu<about_midpoint>;
  static constexpr bool is_closed = true;

  /// Each is a quotient of whole numbers, so a pair that is on an edge goes up.
  static std::vector<double> limits(const points::Plan& plan) {
    std::vector<double> squares(plan.mu_bins + 1, 2);
    for (Index k = 0; k < plan.mu_bins; ++k)
      squares[k] = static_cast<double>(k * k) / static_cast<double>(plan.mu_bins * plan.mu_bins);
    return squares;
  }

  static double reach(const points::Plan& plan) { return plan.edges.back(); }
  static const std::vector<double>& edges_along_z(const points::Plan& plan) { return plan.edges; }

  static double volume(const points::Plan& plan, double inner, double outer, Index /*column*/) {
    return shell_volume<Norm::l2>(inner, outer) / static_cast<double>(plan.mu_bins);
  }
};
