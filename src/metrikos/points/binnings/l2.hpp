// The Euclidean distance. Its square is compared with the squared edges, so no root is taken.

template <>
struct Binning<Norm::l2> {
  static constexpr bool ignores_signs = true, keeps_whole_numbers = true;
  static constexpr double unit_ball = 4 * M_PI / 3, unit_disc = M_PI;

  static constexpr double separation_at(double distance) { return distance * distance; }
  static double distance_at(double separation) { return std::sqrt(separation); }

  template <class V>
  METRIKOS_FN static V combine(V x, V y, V z) {
    return fused(z, z, fused(y, y, x * x));
  }
};
