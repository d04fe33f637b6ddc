// Bins of distance under any norm, for pairs with weights.

template <Norm chosen>
struct Shells : Binning<chosen> {
  static constexpr Norm norm = chosen;
  static constexpr bool has_columns = false, can_wrap = true;
  static constexpr int parts = 1;
  double reach;

  METRIKOS_FN explicit Shells(const points::Grid& grid) : reach(grid.rows.highest) {}
  explicit Shells(double limit) : reach(limit) {}

  Shells scaled(double factor) const { return Shells(reach * this->separation_at(factor)); }
  static double column_step(double /*step*/) { return 0; }
  double shortest() const { return this->distance_at(reach); }
  static points::Drift column_drift(const points::Spacing& /*none*/) { return {}; }

  template <class V>
  METRIKOS_FN auto measure(const Pair<V>& pair, V (&part)[parts]) const {
    part[0] = this->combine(pair.gap[0], pair.gap[1], pair.gap[2]);
    return is_less(part[0], V(reach));
  }

  template <class V>
  METRIKOS_FN static Place<V> place(const V (&part)[parts]) {
    return {part[0], V(0)};
  }
};
