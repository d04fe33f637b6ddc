#include "metrikos/distributed/delivery.hpp"

#include <gtest/gtest.h>

#include "metrikos/core/kokkos.hpp"
#include "points/rank_work.hpp"
#include "points/verify.hpp"
#include "views/caller.hpp"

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
  std::vector<points::PointSet<double>> sets(1);
  sets[0].points = own;
  const points::Plan plan{{0, reach}};
  const distributed::Regions regions(comm, distributed::sample_work(comm, plan, sets, false), reach);
  distributed::deliver(comm, ExecutionSpace(), plan, regions, sets);
  return sets[0].points;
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

/// Makes point `i` from a point of the unit cube.
using Layout = std::function<suites::Triple(Index i, suites::Triple unit)>;

suites::Triple times(suites::Triple x, double factor, double offset = 0) {
  return {x[0] * factor + offset, x[1] * factor + offset, x[2] * factor + offset};
}

/// Collective. The busiest rank's work over the mean, in a count of the pairs within one set or between two.
double busiest_in(const Communicator& comm, const points::Plan& plan, const std::vector<Layout>& layouts) {
  const Range own = comm.share(40'000);
  std::vector<Kokkos::View<double* [3], MemorySpace>> views;
  std::vector<points::Arrays> sets;
  for (const Layout& layout : layouts) {
    const Random random(sets.size());
    views.push_back(filled(Kokkos::View<double* [3], MemorySpace>("xyz", own.size()), [&](Index k, Index axis) {
      const Index i = own.begin + k;
      return layout(i, {random.uniform(3 * i), random.uniform(3 * i + 1), random.uniform(3 * i + 2)})[axis];
    }));
    sets.push_back(Catalogue(views.back()).arrays());
  }
  Workspace workspace;
  points::Context context = distributed::points_context(comm, ExecutionSpace(), workspace);
  const auto work = suites::RankWork::watch(context);
  points::analyse(context, {plan}, sets);
  return work->busiest(comm);
}

TEST(Regions, TheBusiestRankIsNearTheMean) {
  const Communicator comm(MPI_COMM_WORLD);
  const Layout uniform = [](Index, auto x) { return times(x, 100); };
  const Layout corner = [](Index, auto x) { return times(x, 30); };
  const Layout cusp = [](Index, auto x) { return times(times(x, 2, -1), 50 * Random(0).uniform(x[0] * 1e9)); };
  const Layout clumps = [](Index i, auto x) {
    if (i % 2 == 0) return times(x, 100);
    const Index clump = i / 2 % 64 * (i / 128 % 64) / 256;  // the first ones have the most
    for (int axis = 0; axis < 3; ++axis) x[axis] = 90 * Random(axis).uniform(clump) + (2 + clump % 8) * x[axis];
    return x;
  };
  const Layout shell = [](Index, auto x) {
    x = times(x, 2, -1);
    return times(x, 60 / std::hypot(x[0], x[1], x[2]));
  };
  const Layout slab = [](Index, auto x) { return suites::Triple{300 * x[0], 100 * x[1], x[2]}; };
  const Layout repeated = [](Index i, auto x) {
    return i % 2 == 0 ? times(x, 100) : suites::Triple{-999, -999, -999};
  };
  const Layout lattice = [](Index, auto x) {
    for (double& coordinate : x) coordinate = 4 * std::floor(12 * coordinate);
    return x;
  };
  const points::Plan open{{0.01, 5, 10}}, periodic{{0.01, 5, 10}, points::Sides{100, 100, 100}};
  const std::vector<std::tuple<std::string, points::Plan, std::vector<Layout>>> cases = {
      {"uniform", open, {uniform}},
      {"periodic", periodic, {uniform}},
      {"cusp", open, {cusp}},
      {"clumps", periodic, {clumps}},
      {"shell", open, {shell}},
      {"slab", open, {slab}},
      {"lattice", open, {lattice}},
      {"repeated", open, {repeated}},
      {"a corner and the whole", open, {corner, uniform}},
      {"the whole and a corner", open, {uniform, corner}}};
  for (const auto& [name, plan, layouts] : cases) EXPECT_LT(busiest_in(comm, plan, layouts), 1.15) << name;
}

TEST(ReferenceCounts, AreThoseOfEveryPairInTurn) {
  if (!Communicator(MPI_COMM_WORLD).is_root()) return;
  const Communicator alone;
  Points<double> all = clustered(alone, 400, 3, 10);
  for (std::size_t i = 0; i < all.size(); i += 2) {  // so that many pairs lie on an edge
    for (double& x : all[i].x) x = std::floor(x);
  }
  std::vector<points::Plan> plans = {{{0, 1, 2, 3, 5}},
                                     {{4.9999, 5}, {}, Norm::l1},
                                     {{1, 3, 20}, points::Sides{100, infinity, 100}, Norm::max},
                                     {{0, 9, 50}, points::Sides{100, 100, 100}},
                                     {{0, 9, 50}, points::Sides{100, 100, 100}}};
  plans.back().pi_edges = {0, 3, 50};
  for (const points::Plan& plan : plans) {
    const suites::ReferenceBins bins(plan);
    points::Counts counts(plan.bins());
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        suites::Triple gap = {};
        for (int axis = 0; axis < 3; ++axis) {
          gap[axis] = std::fabs(all[i].x[axis] - all[j].x[axis]);
          if (plan.box) gap[axis] = lesser(gap[axis], plan.box->at(axis) - gap[axis]);
        }
        if (const Index bin = bins.bin_of({}, {}, gap); bin >= 0) ++counts[bin];
      }
    }
    EXPECT_EQ(suites::reference_counts(alone, plan, all).counts, counts);
  }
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
