#include <gtest/gtest.h>
#include <unistd.h>

#include "metrikos/distributed/points.hpp"
#include "metrikos/numerics/random.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

using Places = Kokkos::View<double* [3], Kokkos::LayoutRight, MemorySpace>;

/// A quarter of the points coincide, and another quarter are in a clump.
Places clumped_places(Index size, std::uint64_t seed) {
  return filled(Places("places", size), [draws = Random(seed)](Index i, Index axis) {
    return i % 4 == 0 ? 3 : draws.uniform(3 * i + axis) * (i % 4 == 1 ? 2 : 20);
  });
}

/// Each run is stopped after one step, and the next has another number of ranks. The sets are cut into parts.
Correlation in_single_steps(const Communicator& comm, const Places& data, const Places& randoms,
                            const std::vector<double>& edges, PairOptions options, int& runs) {
  const std::string path = comm.broadcast(testing::TempDir() + "checkpoint-" + std::to_string(getpid()));
  std::optional<Correlation> found;
  for (runs = 0; comm.all_max(found ? 1 : 0) == 0; ++runs) {
    const bool takes_part = comm.rank() <= runs % comm.size();
    const Communicator group(comm, takes_part ? 0 : 1);
    if (!takes_part) continue;
    const auto share_of = [&](const Places& all) {
      const Range own = group.share(static_cast<Index>(all.extent(0)));
      return Catalogue(Kokkos::subview(all, Kokkos::pair<Index, Index>(own.begin, own.end), Kokkos::ALL));
    };
    Checkpoint checkpoint(group, path, {{"job", "test"}});
    if (group.rank() == group.size() - 1 && runs < 40) checkpoint.request_stop();
    options.checkpoint = &checkpoint;
    Workspace workspace;
    points::Context context = distributed::points_context(group, ExecutionSpace(), workspace);
    context.most_gathered = 200;
    try {
      found =
          detail::analyse_in(context, points::Goal::randoms, edges, options, share_of(data), share_of(randoms));
      checkpoint.remove();
    } catch (const Stopped&) {
      found.reset();
    }
  }
  return found.value_or(Correlation());
}

TEST(Checkpoint, SetsInPartsResumeOnAnyRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  const std::vector<double> edges = {0, 1, 2, 5};
  const Places randoms = clumped_places(1000, 1);
  for (const Index size : {150, 900}) {
    const Places data = clumped_places(size, 2);
    PairOptions options;
    options.jackknife = size == 150 ? 3 : 0;
    options.boxes = {size == 150 ? points::BoxNumbers{20} : points::BoxNumbers{20, 20, 20, 80, 85, 95}};
    int runs = 0;
    const Correlation found = in_single_steps(comm, data, randoms, edges, options, runs);
    if (!comm.is_root()) continue;
    const Correlation whole =
        correlation(ExecutionSpace(), Catalogue(data), Catalogue(randoms), edges, options);
    EXPECT_GT(runs, 10);
    EXPECT_EQ(found.dd.counts, whole.dd.counts);
    EXPECT_EQ(found.dr.counts, whole.dr.counts);
    EXPECT_EQ(found.rr.counts, whole.rr.counts);
    EXPECT_EQ(found.covariance, whole.covariance);
  }
}

}  // namespace
}  // namespace metrikos
