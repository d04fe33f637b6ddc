// The Manhattan distance.

template <>
struct Binning<Norm::l1> {
  static constexpr bool ignores_signs = false, keeps_whole_numbers = true;
  static constexpr double unit_ball = 4.0 / 3, unit_disc = 2;

  static constexpr double separation_at(double distance) { return distance; }
  static double distance_at(double separation) { return separation; }

  template <class V>
  METRIKOS_FN static V combine(V x, V y, V z) {
    return x + y + z;
  }
};
