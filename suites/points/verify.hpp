// The reference counts of points that are spread over ranks. No rank holds more than a few blocks of space.
#pragma once

#include "metrikos/core/host_tasks.hpp"
#include "metrikos/distributed/halves.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points/estimators.hpp"
#include "metrikos/points/tree.hpp"
#include "points/reference.hpp"

namespace metrikos::suites {

/// Gives blocks of the reference's cubes to ranks by hash, which has nothing in common with the kernels'
/// regions.
class CubeOwners {
 public:
  /// Collective. A block is up to 16 cubes wide, and narrower if a rank would have fewer than four.
  template <class Real>
  CubeOwners(const Communicator& comm, const points::Plan& plan, const points::Points<Real>& own)
      : grid_(plan, {}), ranks_(comm.size()) {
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
    width_ = std::clamp(std::floor(std::cbrt(cubes / (4 * ranks_))), 1.0, 16.0);
  }

  int owner(const Triple& cube) const {
    return owner_of_block({block(cube[0]), block(cube[1]), block(cube[2])});
  }

  /// The owners of the point's cube and of its neighbours.
  std::vector<int> ranks_that_need(const Triple& point) const {
    std::array<std::vector<double>, 3> blocks;
    const Triple cube = grid_.cube_of(point);
    for (const int step : {-2, -1, 0, 1, 2}) {
      const Triple near = grid_.wrapped({cube[0] + step, cube[1] + step, cube[2] + step});
      for (int axis = 0; axis < 3; ++axis) {
        if (blocks[axis].empty() || blocks[axis].back() != block(near[axis]))
          blocks[axis].push_back(block(near[axis]));
      }
    }
    std::vector<int> ranks;
    for (const double x : blocks[0]) {
      for (const double y : blocks[1]) {
        for (const double z : blocks[2]) ranks.push_back(owner_of_block({x, y, z}));
      }
    }
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    return ranks;
  }

 private:
  double block(double cube) const { return std::floor(cube / width_) + 0.0; }  // never -0

  int owner_of_block(const Triple& block) const {
    std::uint64_t hash = 0;
    for (const double place : block) hash = Random(hash, bit_cast<std::uint64_t>(place)).bits(0);
    return static_cast<int>(hash % ranks_);
  }

  ReferenceCounts grid_;
  int ranks_;
  double width_ = 1;
};

/// Collective. Sends each point to the ranks that need it, and returns those that this rank needs.
template <class Real>
std::vector<WeightedPoint> points_needed(const Communicator& comm, const CubeOwners& owners,
                                         const points::Points<Real>& own, const std::vector<double>& weights) {
  struct Parcel {
    WeightedPoint point;
    int rank;
  };
  std::vector<Parcel> parcels, next;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const WeightedPoint point = {{own[i].x[0], own[i].x[1], own[i].x[2]}, weights.empty() ? 1 : weights[i]};
    if (comm.size() == 1) {
      parcels.push_back({point, 0});
    } else {
      for (const int rank : owners.ranks_that_need(point.x)) parcels.push_back({point, rank});
    }
  }
  const distributed::Halves halves(comm);
  for (const Communicator* group : halves.groups()) {
    const int middle = comm.rank() - group->rank() + group->size() / 2;
    const auto upper = std::partition(parcels.begin(), parcels.end(),
                                      [&](const Parcel& parcel) { return parcel.rank < middle; });
    distributed::scatter_to_halves(*group, parcels, upper - parcels.begin(), [&](Index count) {
      next.resize(count);
      return next.data();
    });
    parcels = std::exchange(next, {});
  }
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
