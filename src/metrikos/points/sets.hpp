// Counts the pairs of validated sets in host memory, on any number of ranks. Every rank gets the result.
#pragma once

#include "metrikos/points/counter.hpp"
#include "metrikos/points/estimators.hpp"
#include "metrikos/points/lattice.hpp"

namespace metrikos::points {

/// Collective. Adds this rank's share of the pairs within one set, or between two. `tilted` may be null; with
/// one, the plan has no box and Real is double.
template <class Real>
void count_sets(const Context& context, const Plan& plan, const TiltedBox* tilted,
                std::vector<PointSet<Real>> sets, Counter<Real>& counter, const Progress& progress);

/// Collective. The summed weight of all those pairs, at any distance.
template <class Real>
double weight_of_pairs(const Context& context, const Plan& plan, const std::vector<PointSet<Real>>& sets);

struct Jackknife {
  Index regions = 0;      ///< how many to find
  bool labelled = false;  ///< in place of that, the sets' `patches` hold the user's labels

  /// Throws InputError for what the plan cannot have.
  void check(const Plan& plan) const;
};

/// Collective. The sets are the data and the randoms.
template <class Real>
Correlation count_against_randoms(const Context& context, Plan plan, const TiltedBox* tilted,
                                  std::vector<PointSet<Real>> sets, const Jackknife& jackknife,
                                  const ProgressOf& progress_of);

}  // namespace metrikos::points
