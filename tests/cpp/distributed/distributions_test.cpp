#include <algorithm>

#include "metrikos/distributed/distributions.hpp"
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
  if (comm.size() == 1) return;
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
