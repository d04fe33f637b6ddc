// From counts of pairs to a correlation function and its errors.
#pragma once

#include <memory>

#include "metrikos/points/random_pairs.hpp"

namespace metrikos::points {

/// A member is empty where the options do not call for it. Tables are stored row by row.
struct Correlation {
  Tally dd, dr = {}, rr = {};           ///< the last two need randoms
  std::vector<double> xi = {};          ///< for each bin; NaN where the randoms have no pair
  std::vector<double> wp = {};          ///< for each bin of rp
  std::vector<double> multipoles = {};  ///< l = 0, 2 and 4, each for all bins of s
  std::vector<double> covariance = {};  ///< of statistic()
  /// A row for each jackknife region: statistic() without it.
  std::vector<double> region_estimates = {};
  /// Between two sets of data, `dr` is the first with the second's randoms, and this is the reverse.
  Tally rd = {};
  std::shared_ptr<const RandomPairs> random_pairs = {};  ///< what a later call needs to reuse RR

  /// Why xi or the covariance has a NaN; empty if neither has.
  std::string nan_warning() const;

  /// wp or the multipoles where there is one, else xi.
  const std::vector<double>& statistic() const {
    return !wp.empty() ? wp : !multipoles.empty() ? multipoles : xi;
  }
};

/// The weights of some points. A point without one weighs 1.
struct WeightSums {
  double sum = 0, squares = 0;

  /// The summed weight of all pairs among them.
  double pairs() const { return (sum * sum - squares) / 2; }
  WeightSums operator-(const WeightSums& part) const { return {sum - part.sum, squares - part.squares}; }
};

/// Those of all points, and then of each patch.
using PatchSums = std::vector<WeightSums>;

/// Each tally has all pairs, and then those that touch each patch.
struct SurveyCounts {
  Tally dd, dr, rd;  ///< the last is empty for one set of data
  std::shared_ptr<const RandomPairs> rr;
  std::vector<PatchSums> data, randoms;  ///< of one set or two
};

/// The natural estimator DD / RR - 1, with the analytic RR of uniform points. `per_density` is each bin's
/// weight of pairs divided by the density of all pairs in the box, as a mean over the frames.
Correlation against_uniform_points(const Plan& plan, Tally pairs, const std::vector<double>& per_density);

/// Throws InputError if the covariance, or the counts of this many patches, would be too large.
void check_covariance_size(const Plan& plan, Index patches);

/// Landy and Szalay's estimate, and with patches its jackknife covariance.
Correlation against_randoms(const Plan& plan, const SurveyCounts& counts);

}  // namespace metrikos::points
