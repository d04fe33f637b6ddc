#include <algorithm>
#include <map>

#include "metrikos/distributed/distributions.hpp"
#include "metrikos/distributed/stream.hpp"
#include "metrikos/numerics/random.hpp"
#include "property.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

using distributions::block_size;

/// Every rank draws the same cuts: anywhere, at the ends of blocks, close together, or the same.
Range random_share(std::mt19937_64& random, const Communicator& comm, Index size) {
  std::vector<Index> cuts = {size, 0};
  while (static_cast<int>(cuts.size()) <= comm.size()) {
    const auto anywhere = static_cast<Index>(random() % (size + 1));
    cuts.push_back(one_of(random, {anywhere, anywhere / block_size * block_size, cuts.back(),
                                   lesser(cuts.back() + 7, size), size}));
  }
  std::sort(cuts.begin(), cuts.end());
  return {cuts[comm.rank()], cuts[comm.rank() + 1]};
}

template <class Real>
void check_same_bits(std::mt19937_64& random, const Communicator& comm) {
  const ExecutionSpace space;
  const auto size = one_of<Index>(random, {1, 3, 100, block_size, block_size + 1, 3 * block_size + 50});
  const double gap = one_of(random, {1.0, 1.0, 1e-6});  // the last needs the steady pass
  const Random draws(random());
  const auto p = filled(View<Real>("p", size), [&](Index i, Index) { return draws.uniform(i); });
  const auto q = filled(View<Real>("q", size),
                        [&](Index i, Index) { return draws.uniform(i) + gap * draws.uniform(size + i); });
  const Range own = random_share(random, comm, size);
  const View<Real> own_p = slice(p, own), own_q = slice(q, own);
  EXPECT_EQ(entropy(comm, space, own_p, {2}), entropy(space, p, {2}));
  EXPECT_EQ(kl(comm, space, own_p, own_q), kl(space, p, q));
  EXPECT_EQ(js(comm, space, own_p, own_q), js(space, p, q));
  EXPECT_EQ(renyi(comm, space, own_p, own_q, 0.3), renyi(space, p, q, 0.3));
  normalize(space, p, q);
  normalize(comm, space, own_p, own_p);
  EXPECT_EQ(download(space, own_p), download(space, own_q));
}

TEST(Distributions, RanksShareThePairsOfRows) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  using Matrix = Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>;
  const auto rows = [](Range range) {
    return filled(Matrix("rows", range.size(), 9),
                  [&](Index i, Index j) { return Random(1, j).uniform(range.begin + i); });
  };
  const Range own = comm.share(40), others = comm.is_root() ? Range{0, 20} : Range{20, 20};
  const Matrix all("all", 40, 20), part("part", own.size(), 20);
  kl_pairwise(space, rows({0, 40}), rows({0, 20}), all);
  kl_pairwise(comm, space, rows(own), rows(others), part);
  const auto wanted = on_host(all), got = on_host(part);
  for (Index k = 0; k < own.size() * 20; ++k)
    EXPECT_EQ(got(k / 20, k % 20), wanted(own.begin + k / 20, k % 20));
  const auto check = [&](const std::vector<Neighbour>& whole, const std::vector<Neighbour>& share) {
    ASSERT_EQ(static_cast<Index>(share.size()), 3 * own.size());
    for (Index k = 0; k < 3 * own.size(); ++k) {
      const Neighbour &x = share[k], &y = whole[3 * own.begin + k];
      EXPECT_TRUE(x.i == y.i && x.j == y.j && x.value == y.value) << k;
    }
  };
  check(kl_nearest(space, rows({0, 40}), rows({0, 20}), 3),
        kl_nearest(comm, space, rows(own), rows(others), 3));
  check(kl_nearest(space, rows({0, 40}), 3), kl_nearest(comm, space, rows(own), 3));
}

TEST(Distributions, RanksShareTheRowsOfATable) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  const auto rows = [](Range range) {
    return filled(Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>("rows", range.size(), 300),
                  [&](Index i, Index j) { return Random(1, j).uniform(range.begin + i); });
  };
  const double wanted = mutual_information(space, rows({0, 70}), {2});
  for (const Range own : {comm.share(70), comm.is_root() ? Range{0, 70} : Range{70, 70}})
    EXPECT_NEAR(mutual_information(comm, space, rows(own), {2}), wanted, 1e-10 * wanted);
}

TEST(Distributions, RanksShareTheRowsOfLabels) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  // The first column has 300 labels that a double cannot tell apart, and the second joins them in threes.
  const auto column = [](Range rows, int k) {
    const auto table =
        filled(Kokkos::View<Index**, Kokkos::LayoutRight, MemorySpace>("labels", rows.size(), 2),
               [&](Index i, Index j) { return (Index{1} << 60) + (rows.begin + i) % 300 / (1 + 2 * j); });
    return Kokkos::subview(table, Kokkos::ALL, k);
  };
  const double wanted = mutual_information_of_labels(space, column({0, 900}, 0), column({0, 900}, 1));
  EXPECT_NEAR(wanted, std::log(100), 1e-14);
  for (const Range own : {comm.share(900), comm.is_root() ? Range{0, 900} : Range{900, 900}}) {
    EXPECT_EQ(mutual_information_of_labels(comm, space, column(own, 0), column(own, 1)), wanted);
    EXPECT_NEAR(entropy_of_labels(comm, space, column(own, 0), {2}), std::log2(300), 1e-14);
  }
}

/// A caller's own reader, of weights that are never stored.
struct DrawnWeights : ArrayReader {
  int stream;

  DrawnWeights(const Shape& extents, int own) : stream(own) { shape = extents; }

  void read(const Box& box, Target target) const override {
    for (Index k = 0; k < element_count(box.count); ++k) {
      const double x = Random(stream, box.start[0] + k / box.count[1]).uniform(box.start[1] + k % box.count[1]);
      std::get<double*>(target)[k] = x;
    }
  }
};

struct KeptValues : ValueWriter {
  std::map<Index, double> values;

  void write(Range range, const double* own) override {
    for (Index k = 0; k < range.size(); ++k) values[range.begin + k] = own[k];
  }
};

TEST(Distributions, AStreamGivesTheValuesOfViews) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  const auto stored = [](int stream) {
    return filled(Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>("stored", 50, 700),
                  [=](Index i, Index j) { return Random(stream, i).uniform(j); });
  };
  const DrawnWeights p({50, 700}, 1), q({50, 700}, 2);
  const auto plan = distributions::make_plan({distributions::Metric::kl});
  KeptValues whole, rows;
  DistributionStream(comm, space, plan, p, q).whole(whole);
  DistributionStream(comm, space, plan, p, q).along(1, rows);
  if (comm.is_root()) {
    EXPECT_EQ(whole.values.at(0), kl(space, stored(1), stored(2)));
  }
  const View<double> wanted("wanted", 50);
  kl_along(space, stored(1), stored(2), 1, wanted);
  std::vector<Index> written = {static_cast<Index>(rows.values.size())};
  comm.all_sum(written);
  EXPECT_EQ(written[0], 50);
  for (const auto& [row, value] : rows.values) EXPECT_EQ(value, on_host(wanted)(row));
}

TEST(Distributions, AnySharesGiveTheBitsOfOneProcess) {
  const Communicator comm(MPI_COMM_WORLD);
  for_all_seeds([&](auto& random) {
    check_same_bits<double>(random, comm);
    check_same_bits<float>(random, comm);
  });
}

TEST(Distributions, SubCommunicatorsWorkApartAndLeaveTheCallersMessagesAlone) {
  const int rank = Communicator(MPI_COMM_WORLD).rank();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);  // in reverse order
  const Communicator comm(half);
  int stray = 0, arrived = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
  std::mt19937_64 random(rank % 2);
  for (int k = 0; k < 10 + rank % 2; ++k) check_same_bits<double>(random, comm);
  MPI_Test(&waiting, &arrived, MPI_STATUS_IGNORE);
  EXPECT_EQ(arrived, 0);
  MPI_Cancel(&waiting);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  MPI_Comm_free(&half);
}

TEST(Distributions, OneRanksBadInputIsEveryRanksError) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  const int last = comm.size() - 1;
  const auto p =
      filled(View<double>("p", 5000), [&](Index i, Index) { return comm.rank() == last && i == 7 ? -1 : 1; });
  EXPECT_EQ(refusal([&] { entropy(comm, space, p); }),
            "p has a negative weight at index " + std::to_string(5000 * last + 7));
  EXPECT_EQ(refusal([&] {
              kl(comm, space, p, slice(p, {0, comm.rank() == last ? 1 : 5000}));
            }),
            "the shapes differ: on rank " + std::to_string(last) + ", p is 5000 but q is 1");
  EXPECT_EQ(refusal([&] { entropy(comm, space, View<double>()); }), "p is empty");
  EXPECT_EQ(refusal([] { Communicator{MPI_COMM_NULL}; }), "a Communicator cannot be made from MPI_COMM_NULL");
}

TEST(Distributions, RanksThatDisagreeAreRefused) {
  const Communicator comm(MPI_COMM_WORLD);
  if (comm.size() == 1) GTEST_SKIP() << "it needs two ranks";
  const ExecutionSpace space;
  const bool last = comm.rank() == comm.size() - 1;
  const auto p = filled(View<double>("p", 5000), [](Index i, Index) { return i + 1; });
  const auto narrow = filled(View<float>("narrow", 5000), [](Index i, Index) { return i + 1; });
  const std::string differ = "every rank must pass the same metric, order, options and precision";
  EXPECT_EQ(refusal([&] { last ? js(comm, space, p, p) : kl(comm, space, p, p); }), differ);
  EXPECT_EQ(refusal([&] { renyi(comm, space, p, p, last ? 2 : 3); }), differ);
  EXPECT_EQ(refusal([&] { entropy(comm, space, p, {{}, last}); }), differ);
  EXPECT_EQ(refusal([&] { last ? entropy(comm, space, narrow) : entropy(comm, space, p); }), differ);
  EXPECT_EQ(refusal([&] { last ? normalize(comm, space, narrow, narrow) : normalize(comm, space, p, p); }),
            "every rank must pass the same precision");
  EXPECT_EQ(refusal([&] { renyi(comm, space, p, p, last ? std::nan("") : 3); }),
            refusal([&] { renyi(space, p, p, std::nan("")); }));
}

}  // namespace
}  // namespace metrikos
