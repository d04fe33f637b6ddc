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

/// Collective.
template <class Real>
PatchSums weight_sums_of(const Context& context, const Plan& plan, const PointSet<Real>& set);

/// A set, ready to be counted.
template <class Real>
struct Trees {
  Forest<Real> points;
  std::optional<Forest<Real>> images = {};  ///< in a triclinic box
  bool is_spread = false;  ///< under a checkpoint: too large for every rank to hold, so not yet sorted
};

struct TreeOptions {
  std::string label;                ///< on a device, the trees last until the next with this label
  bool only_between = false;        ///< no pairs within a set follow
  std::optional<bool> sorted = {};  ///< into cells; by default if the sets' bounds call for it
};

/// Collective. The ranks' subdomains balance the pairs within one set, or between two.
/// Under a checkpoint there are none, and every rank gets the same trees.
template <class Real>
std::vector<Trees<Real>> trees_of(const Context& context, const Plan& plan, const TiltedBox* tilted,
                                  std::vector<PointSet<Real>> sets, const TreeOptions& options);

/// Collective. Adds this rank's share of the pairs between two sets, or within one if `a` is `b`. The two need
/// not have the same subdomains.
template <class Real>
void add_pairs(const Context& context, const Plan& plan, Counter<Real>& counter, const Trees<Real>& a,
               const Trees<Real>& b, const Progress& progress);

}  // namespace metrikos::points
