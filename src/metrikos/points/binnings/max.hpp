// The Chebyshev distance: the largest difference along an axis.

template <>
struct Binning<Norm::max> {
  static constexpr bool ignores_signs = false, keeps_whole_numbers = true;
  static constexpr double unit_ball = 8, unit_disc = 4;

  static constexpr double separation_at(double distance) { return distance; }
  static double distance_at(double separation) { return separation; }

  template <class V>
  METRIKOS_FN static V combine(V x, V y, V z) {
    return greater(greater(x, y), z);
  }
};
