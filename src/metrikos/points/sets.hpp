// Counts the pairs of validated sets in host memory, on any number of ranks. Every rank gets the result.
#pragma once

#include "metrikos/points/context.hpp"
#include "metrikos/points/estimators.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// Collective. The pairs within one set, or between two.
template <class Real>
Tally count_sets(const Context& context, const Plan& plan, std::vector<PointSet<Real>> sets,
                 const Progress& progress);

/// Collective. The `density` of against_uniform_points() for those pairs.
template <class Real>
double pair_density(const Context& context, const Plan& plan, const std::vector<PointSet<Real>>& sets);

struct Jackknife {
  Index regions = 0;      ///< how many to find
  bool labelled = false;  ///< in place of that, the sets' `patches` hold the user's labels

  /// Throws InputError for what the plan cannot have.
  void check(const Plan& plan) const;
};

/// Collective. The sets are the data and the randoms.
template <class Real>
Correlation count_against_randoms(const Context& context, Plan plan, std::vector<PointSet<Real>> sets,
                                  const Jackknife& jackknife, const ProgressOf& progress_of);

}  // namespace metrikos::points
