#include "metrikos/points/cosmology.hpp"

#include <cmath>

#include "metrikos/numerics/double_double.hpp"

namespace metrikos::points {
namespace {

constexpr double hubble_distance = 2997.92458;  // c / (100 km/s/Mpc)

// The nodes are the values of 1 + z that have 7 bits of fraction. The integrand's poles are then over 110 steps
// away, and the relative error of three-point Gauss-Legendre is about (4 * 110)^-6, or 1e-16.
constexpr int dropped_bits = 52 - 7;

std::uint64_t node_below(double redshift) {
  return (bit_cast<std::uint64_t>(1 + redshift) - bit_cast<std::uint64_t>(1.0)) >> dropped_bits;
}

double redshift_at(std::uint64_t node) {
  return bit_cast<double>(bit_cast<std::uint64_t>(1.0) + (node << dropped_bits)) - 1;
}

}  // namespace

ComovingDistance::ComovingDistance(double omega_m) : omega_m_(omega_m) {
  DoubleDouble sum;
  for (std::uint64_t node = 0; node <= node_below(highest_redshift); ++node) {
    integrals_.push_back(sum.value());
    sum += integral(redshift_at(node), redshift_at(node + 1) - redshift_at(node));
  }
}

double ComovingDistance::integral(double start, double width) const {
  const auto inverse_rate = [&](double place) {
    const double stretch = 1 + (start + width * place);
    return 1 / std::sqrt(omega_m_ * stretch * stretch * stretch + (1 - omega_m_));
  };
  const double offset = std::sqrt(0.15);
  return width * (5 * (inverse_rate(0.5 - offset) + inverse_rate(0.5 + offset)) + 8 * inverse_rate(0.5)) / 18;
}

double ComovingDistance::operator()(double redshift) const {
  if (!(redshift >= 0 && redshift <= highest_redshift)) return not_a_number;
  const std::uint64_t node = node_below(redshift);
  const double start = redshift_at(node);
  return hubble_distance * (integrals_[node] + integral(start, redshift - start));
}

}  // namespace metrikos::points
