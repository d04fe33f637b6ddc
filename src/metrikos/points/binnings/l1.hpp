// The Manhattan distance.

template <>
struct Binning<Norm::l1> {
  static constexpr bool ignores_signs = false;
  static constexpr double unit_ball = 4.0 / 3, unit_disc = 2;

  static constexpr double separation_at(double distance) { return distance; }

  template <class V>
  METRIKOS_FN static V combine(V x, V y, V z) {
    return x + y + z;
  }
};
