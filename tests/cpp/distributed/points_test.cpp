#include "metrikos/distributed/points.hpp"

#include <algorithm>

#include "metrikos/core/isa.hpp"
#include "metrikos/numerics/random.hpp"
#include "property.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

template <class Real>
using Xyz = Kokkos::View<Real* [3], Kokkos::LayoutLeft, MemorySpace>;

/// Every rank draws the same points and the same cuts. Many shares are empty.
template <class Real>
std::pair<Xyz<Real>, Kokkos::pair<Index, Index>> random_set(std::mt19937_64& random, const Communicator& comm) {
  const auto size = one_of<Index>(random, {0, 1, 2, 70, 1500, 1500});
  const Random draws(random());
  const double cluster = one_of(random, {20.0, 2.0, 0.0});
  const auto xyz = filled(Xyz<Real>("xyz", size), [&](Index i, Index axis) {
    return draws.uniform(3 * i + axis) * (i % 3 == 0 ? 20 : cluster) - 1;
  });
  std::vector<Index> cuts = {0, size};
  while (static_cast<int>(cuts.size()) <= comm.size())
    cuts.push_back(one_of(random, {static_cast<Index>(random() % (size + 1)), cuts.back()}));
  std::sort(cuts.begin(), cuts.end());
  return {xyz, {cuts[comm.rank()], cuts[comm.rank() + 1]}};
}

template <class Real>
void check_same_counts(std::mt19937_64& random, const Communicator& comm, Workspace* workspace) {
  const ExecutionSpace space;
  const auto [a, a_share] = random_set<Real>(random, comm);
  const auto [b, b_share] = random_set<Real>(random, comm);
  const auto own_a = Kokkos::subview(a, a_share, Kokkos::ALL), own_b = Kokkos::subview(b, b_share, Kokkos::ALL);
  PairOptions options{random() % 2 == 0 ? std::optional(Sides{20, 20, 20}) : std::nullopt,
                      one_of(random, {Norm::l2, Norm::l1, Norm::max}), workspace};
  options.precision = one_of(random, {precision_of<Real>, Precision::f64});
  // A hundred bins out to 40 span the set, so the ranks keep their shares and pass them round.
  const std::vector<double> edges =
      points::spaced_edges(false, 0, one_of(random, {1, options.box ? 10 : 40}), one_of(random, {5, 100}));
  EXPECT_EQ(pair_counts(comm, space, own_a, edges, options), pair_counts(space, a, edges, options));
  EXPECT_EQ(pair_counts(comm, space, own_a, own_b, edges, options), pair_counts(space, a, b, edges, options));
}

TEST(PairCounts, AnySharesGiveTheCountsOfOneProcess) {
  const Communicator comm(MPI_COMM_WORLD);
  Workspace workspace;
  for (const std::string& isa : {std::string("simt"), available_isas().front()}) {
    use_isa(isa);
    for_all_seeds([&](auto& random) {
      random() % 2 == 0 ? check_same_counts<double>(random, comm, &workspace)
                        : check_same_counts<float>(random, comm, nullptr);
    });
  }
}

/// The weights are quarters, so their sums are exact in any order.
void check_same_correlation(std::mt19937_64& random, const Communicator& comm) {
  const ExecutionSpace space;
  const auto [a, a_share] = random_set<double>(random, comm);
  const auto [b, b_share] = random_set<double>(random, comm);
  const auto list = filled(Kokkos::View<double**, MemorySpace>("list", 1500, 2), [](Index i, Index j) {
    return j == 0 ? static_cast<double>(i % 7 - 1) / 4 : static_cast<double>(i % 3 * 5);
  });
  const bool weighted = random() % 2 == 0, enough = b.extent(0) >= 70, labelled = enough && random() % 2 == 0;
  const auto part = [&](const auto& xyz, Kokkos::pair<Index, Index> range) {
    const auto own = Kokkos::subview(xyz, range, Kokkos::ALL);
    const Catalogue all = weighted ? Catalogue(own, Kokkos::subview(list, range, 0)) : Catalogue(own);
    return labelled ? all.in_regions(Kokkos::subview(list, range, 1)) : all;
  };
  PairOptions options;
  options.jackknife = enough && !labelled ? 5 : 0;
  if (random() % 2 == 0) options.box = Sides{20, infinity, 20};
  if (!options.box && random() % 2 == 0) options.los = LineOfSight::midpoint;
  if (!options.box && !options.los && random() % 2 == 0) options.boxes = {{20, 0, 0, 7, 18, 0, -5, 4, 19}};
  if (const auto kind = random() % 3; kind > 0)
    kind == 1 ? void(options.mu_bins = 3) : void(options.pi_edges = {0, 2, 5});
  const Correlation shared = correlation(comm, space, part(a, a_share), part(b, b_share), {0, 1, 3}, options);
  const Correlation alone =
      correlation(space, part(a, {0, size_of(a)}), part(b, {0, size_of(b)}), {0, 1, 3}, options);
  for (const auto tally : {&Correlation::dd, &Correlation::dr, &Correlation::rr}) {
    EXPECT_EQ((shared.*tally).counts, (alone.*tally).counts);
    EXPECT_EQ((shared.*tally).weighted, (alone.*tally).weighted);
  }
  EXPECT_EQ(alone.covariance.empty(), !enough);
  EXPECT_EQ(testing::PrintToString(shared.covariance), testing::PrintToString(alone.covariance));  // with NaNs
  options.rr = &alone;
  const Catalogue data = part(a, a_share), randoms = part(b, b_share);
  const Correlation cross = cross_correlation(comm, space, data, data, randoms, {0, 1, 3}, options);
  EXPECT_EQ(cross.rd.counts, alone.dr.counts);
  EXPECT_EQ(cross.rr.counts, alone.rr.counts);
  EXPECT_EQ(
      refusal([&] {
        cross_correlation(comm, space, data, data, randoms, randoms, {0, 1, 3}, options);
      }),
      "the RR of the earlier result was counted for other randoms, or another selection, sample or cosmology");
}

TEST(PairCounts, AnySharesGiveTheCorrelationOfOneProcess) {
  const Communicator comm(MPI_COMM_WORLD);
  for (const std::string& isa : {std::string("simt"), available_isas().front()}) {
    use_isa(isa);
    for_all_seeds([&](auto& random) { check_same_correlation(random, comm); });
  }
}

TEST(PairCounts, SubCommunicatorsWorkApart) {
  const int rank = Communicator(MPI_COMM_WORLD).rank();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  const Communicator comm(half);
  MPI_Comm_free(&half);
  std::mt19937_64 random(rank % 2);
  for (int turn = 0; turn < 4 + rank % 2; ++turn) check_same_counts<double>(random, comm, nullptr);
}

TEST(PairCounts, BadInputOnOneRankRaisesTheSameErrorOnAll) {
  const ExecutionSpace space;
  const Communicator comm(MPI_COMM_WORLD);
  const bool last = comm.rank() + 1 == comm.size();
  const auto good = filled(Xyz<double>("good", 10), [](Index i, Index) { return i; });
  const auto bad =
      filled(Xyz<double>("bad", 10), [&](Index i, Index) { return last && i == 7 ? infinity : 0; });
  const std::string flaw =
      " has an infinite coordinate in the point at index " + std::to_string(10 * comm.size() - 3);
  EXPECT_EQ(refusal([&] { pair_counts(comm, space, bad, {0, 1}); }), "points" + flaw);
  EXPECT_EQ(refusal([&] { pair_counts(comm, space, good, bad, {0, 1}); }), "points2" + flaw);
  const Kokkos::View<double**, MemorySpace> flat("flat", 4, last ? 4 : 3);
  EXPECT_EQ(refusal([&] {
              pair_counts(comm, space, flat, {0, 1});
            }),
            "points is 4 x 4, but must be N x 3 or N x 2");
  EXPECT_EQ(refusal([&] {
              pair_counts(comm, space, good, {1, last ? 0.5 : 2});
            }),
            "the edges must increase, but 0.5 follows 1");
  if (comm.size() > 1) {
    EXPECT_EQ(refusal([&] {
                pair_counts(comm, space, good, {0, last ? 1.0 : 2});
              }),
              "every rank must pass the same edges, options, precision and kinds of arrays");
  }
  EXPECT_EQ(pair_counts(comm, space, good, {0, 1}).at(0), 5 * comm.size() * (comm.size() - 1));
}

}  // namespace
}  // namespace metrikos
