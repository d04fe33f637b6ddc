// The reference counts of points that are spread over ranks. No rank holds more than a few blocks of space.
#pragma once

#include "metrikos/core/host_tasks.hpp"
#include "metrikos/distributed/routing.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points/estimators.hpp"
#include "metrikos/points/tree.hpp"
#include "points/reference_counts.hpp"

namespace metrikos::suites {

/// Gives blocks of the reference's cubes to ranks by hash, which has nothing in common with the kernels'
/// regions.
class CubeOwners {
 public:
  /// Collective. A block is up to 16 cubes wide, and narrower if a rank would have fewer than four.
  template <class Real>
  CubeOwners(const Communicator& comm, const points::Plan& plan, const points::Points<Real>& own)
      : grid_(plan), ranks_(comm.size()) {
    double cubes = 1;
    for (int axis = 0; axis < 3; ++axis) {
      double low = infinity, high = -infinity;
      for (const points::Point<Real>& point : own) {
        low = lesser<double>(low, point.x[axis]);
        high = greater<double>(high, point.x[axis]);
      }
      high = comm.all_max(high);
      cubes *= 1 + greater(0.0, high - comm.all_min(low)) / (plan.reach() / 2);
    }
    width_ = static_cast<unsigned>(std::clamp(std::floor(std::cbrt(cubes / (4 * ranks_))), 1.0, 16.0));
  }

  int owner(const CubeGrid::Cube& cube) const {
    return owner_of_block({block(cube[0]), block(cube[1]), block(cube[2])});
  }

  /// Lists the owners of the point's cube, and of the cubes near it whose x is not higher.
  void find_ranks_that_need(const Triple& point, std::vector<int>& ranks) const {
    const CubeGrid::Cube cube = grid_.cube_of(point);
    std::array<CubeGrid::Near, 3> blocks = {};
    for (int axis = 0; axis < 3; ++axis) {
      CubeGrid::Near& list = blocks[axis];
      for (const Index place : grid_.near(cube, axis)) {
        if ((axis > 0 || place <= cube[0]) && (list.count == 0 || list.end()[-1] != block(place)))
          list.places[list.count++] = block(place);
      }
    }
    ranks.clear();
    for (const Index x : blocks[0]) {
      for (const Index y : blocks[1]) {
        for (const Index z : blocks[2]) {
          const int rank = owner_of_block({x, y, z});
          if (std::find(ranks.begin(), ranks.end(), rank) == ranks.end()) ranks.push_back(rank);
        }
      }
    }
  }

 private:
  Index block(Index place) const { return static_cast<unsigned>(place) / width_; }

  int owner_of_block(const CubeGrid::Cube& block) const {
    return static_cast<int>(Random(0).below(CubeGrid::key_of(block), ranks_));
  }

  CubeGrid grid_;
  int ranks_;
  unsigned width_ = 1;
};

/// Collective. Sends each point to the ranks that need it, and returns those that this rank needs.
template <class Real>
std::vector<WeightedPoint> points_needed(const Communicator& comm, const CubeOwners& owners,
                                         const points::Points<Real>& own, const std::vector<double>& weights) {
  struct Parcel {
    WeightedPoint point;
    int rank;
  };
  std::vector<Parcel> parcels;
  std::vector<int> ranks = {0};
  for (std::size_t i = 0; i < own.size(); ++i) {
    const WeightedPoint point = {{own[i].x[0], own[i].x[1], own[i].x[2]}, weights.empty() ? 1 : weights[i]};
    if (comm.size() > 1) owners.find_ranks_that_need(point.x, ranks);
    for (const int rank : ranks) parcels.push_back({point, rank});
  }
  distributed::route(comm, parcels, [](const Parcel& parcel) { return parcel.rank; });
  std::vector<WeightedPoint> needed(parcels.size());
  std::transform(parcels.begin(), parcels.end(), needed.begin(),
                 [](const Parcel& parcel) { return parcel.point; });
  return needed;
}

/// Collective. Counts every pair by the definition. Every rank gets the counts.
template <class Real>
points::Tally reference_counts(const Communicator& comm, const points::Plan& plan,
                               const points::Points<Real>& own, const std::vector<double>& weights = {}) {
  const CubeOwners owners(comm, plan, own);
  const ReferenceCounts plain(plan, points_needed(comm, owners, own, weights));
  const Index parts = Index{8} * HostExecutionSpace().concurrency();
  std::vector<points::Tally> found(parts);
  for_each_on_host("metrikos::suites::reference", parts, [&](Index part) {
    found[part] = plain.count(part, parts, [&](const auto& cube) { return owners.owner(cube) == comm.rank(); });
  });
  points::Tally sum = found[0];
  for (Index part = 1; part < parts; ++part) {
    for (std::size_t k = 0; k < sum.counts.size(); ++k) sum.counts[k] += found[part].counts[k];
    for (std::size_t k = 0; k < sum.weighted.size(); ++k) sum.weighted[k] += found[part].weighted[k];
  }
  comm.all_sum(sum.counts);
  if (plan.weighted) comm.all_sum(sum.weighted);
  return sum;
}

}  // namespace metrikos::suites
