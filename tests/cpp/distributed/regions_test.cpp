#include "metrikos/distributed/regions.hpp"

#include <gtest/gtest.h>

#include "metrikos/core/kokkos.hpp"
#include "points/verify.hpp"

namespace metrikos {
namespace {

using points::Points;

/// A cube of side 100, in which every `nth` point lies in one corner of side `cluster`. They are in order of x
/// and all on the last rank, which is the worst start.
Points<double> clustered(const Communicator& comm, Index count, Index nth, double cluster) {
  Points<double> all(comm.rank() + 1 == comm.size() ? count : 0);
  for (Index i = 0; i < static_cast<Index>(all.size()); ++i) {
    for (int axis = 0; axis < 3; ++axis)
      all[i].x[axis] = Random(1).uniform(3 * i + axis) * (i % nth == 0 ? cluster : 100);
  }
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.x[0] < b.x[0]; });
  return all;
}

Points<double> divided(const Communicator& comm, const Points<double>& own, double reach) {
  points::PointSet<double> set{own};
  distributed::Regions<double>(comm, own, reach).deliver({}, set);
  return set.points;
}

/// Collective. The most of any rank, over the mean.
double imbalance(const Communicator& comm, double own) {
  return comm.all_max(own) * comm.size() / comm.all_merge(own);
}

TEST(Regions, UniformPointsAreSplitEvenly) {
  const Communicator comm(MPI_COMM_WORLD);
  Points<double> own = clustered(comm, 100'000, 1, 100);
  std::fill_n(own.emplace_back().x, 3, 1e30);  // an outlier
  own = divided(comm, own, 5);
  EXPECT_EQ(comm.all_merge(own.size()), 100'000U + comm.size());
  EXPECT_LT(imbalance(comm, static_cast<double>(own.size())), 1.1);
}

TEST(Regions, AClusterSmallerThanTheReachIsSharedByAll) {
  const Communicator comm(MPI_COMM_WORLD);
  Points<double> own = clustered(comm, 200'000, 2, 1);  // nearly all pairs are among its half of the points
  own = divided(comm, own, 2);
  const auto inside = [](const auto& point) { return std::max({point.x[0], point.x[1], point.x[2]}) < 1; };
  EXPECT_LT(imbalance(comm, static_cast<double>(std::count_if(own.begin(), own.end(), inside))), 1.1);
}

TEST(ReferenceCounts, DoNotDependOnTheRanks) {
  const Communicator comm(MPI_COMM_WORLD), alone;
  for (const points::Plan& plan :
       {points::Plan{{0, 1, 4}}, points::Plan{{0, 9, 50}, points::Sides{100, 100, 100}}}) {
    EXPECT_EQ(suites::reference_counts(comm, plan, clustered(comm, 3000, 3, 10)).counts,
              suites::reference_counts(alone, plan, clustered(alone, 3000, 3, 10)).counts);
  }
}

TEST(Communicator, CollectAndAllToAllKeepRankOrder) {
  const Communicator comm(MPI_COMM_WORLD);
  const auto from = [](int rank) { return std::vector<int>(rank % 3 == 1 ? 0 : 5'000'000, rank); };
  std::vector<int> senders, wanted;
  comm.collect(from(comm.rank()), [&](const std::vector<int>& part) {
    EXPECT_EQ(part, from(part.at(0)));
    senders.push_back(part[0]);
  });
  for (int rank = 0; comm.is_root() && rank < comm.size(); ++rank) {
    if (rank % 3 != 1) wanted.push_back(rank);
  }
  EXPECT_EQ(senders, wanted);

  std::vector<int> sent, coming;
  std::vector<Index> counts;
  for (int other = 0; other < comm.size(); ++other) {
    counts.push_back((comm.rank() + 2 * other) % 3);
    sent.insert(sent.end(), counts.back(), 100 * comm.rank() + other);
    coming.insert(coming.end(), (other + 2 * comm.rank()) % 3, 100 * other + comm.rank());
  }
  EXPECT_EQ(comm.all_to_all(sent, counts), coming);
}

}  // namespace
}  // namespace metrikos
