// Redshifts as comoving distances, in a flat universe of matter and a cosmological constant.
#pragma once

#include <vector>

namespace metrikos::points {

/// A table of the distance integral, from which one quadrature gives any distance to a few units in the last
/// place. It takes only sums, products, quotients and roots, so every machine gets the same bits.
class ComovingDistance {
 public:
  static constexpr double highest_redshift = 1e6;

  /// `omega_m` is from 0 to 1.
  explicit ComovingDistance(double omega_m);

  /// In Mpc/h. NaN unless the redshift is from 0 to the highest.
  double operator()(double redshift) const;

 private:
  /// Of 1 / E(z), from `start` over a width of at most one step of the table.
  double integral(double start, double width) const;

  double omega_m_;
  std::vector<double> integrals_;  ///< from 0 to each node
};

}  // namespace metrikos::points
