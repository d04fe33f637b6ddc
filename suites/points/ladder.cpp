// Common optimisations of an all-pairs histogram, one change at a time.
#include <fmt/format.h>

#include "metrikos/core/memory.hpp"
#include "points/catalogue.hpp"

namespace metrikos::suites::of_ladder {

using namespace bench;

/// Each keeps the changes of those before it. The last two each replace L2 in `scratch`.
enum class Rung { pow, multiply, sqrtf, squared, scratch, l1, max };

/// A team compares a block of 256 points with a span of the later ones. Every rung finds the bin by the same
/// search, so that only the named change differs.
template <Rung rung>
struct Ladder {
  static constexpr int points_each = 256;
  View<const float> xyz, limits;
  View<unsigned long long> counts;
  Index first_block, block_stride, spans;
  float two;  ///< not a constant, since every compiler turns pow(d, 2) into d * d

  KOKKOS_INLINE_FUNCTION float separation(Index i, Index j) const {
    const float x = xyz(3 * i) - xyz(3 * j), y = xyz(3 * i + 1) - xyz(3 * j + 1),
                z = xyz(3 * i + 2) - xyz(3 * j + 2);
    if (rung == Rung::l1) return std::fabs(x) + std::fabs(y) + std::fabs(z);
    if (rung == Rung::max) return greater(greater(std::fabs(x), std::fabs(y)), std::fabs(z));
    const float square =
        rung == Rung::pow ? std::pow(x, two) + std::pow(y, two) + std::pow(z, two) : x * x + y * y + z * z;
    // The product keeps the compiler from narrowing sqrt to sqrtf.
    if (rung <= Rung::multiply) return static_cast<float>(std::sqrt(static_cast<double>(square) * (two - 1)));
    return rung == Rung::sqrtf ? std::sqrt(square) : square;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int bins = static_cast<int>(counts.extent(0));
    const Index size = static_cast<Index>(xyz.extent(0)) / 3,
                first = (first_block + team.league_rank() / spans * block_stride) * points_each;
    const Index span = ceil_div(size, spans), begin = team.league_rank() % spans * span,
                end = lesser(begin + span, size);
    if (end <= first) return;
    const ScratchView<unsigned> own(team.team_scratch(0), bins);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bins), [&](int bin) { own(bin) = 0; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, lesser(first + points_each, size)), [&](Index i) {
      for (Index j = greater(i + 1, begin); j < end; ++j) {
        const float apart = separation(i, j);
        if (apart >= limits(bins)) continue;
        int bin = 0;
        for (int left = bins; left > 1; left -= left / 2) bin += limits(bin + left / 2) <= apart ? left / 2 : 0;
        if (rung < Rung::scratch) {
          Kokkos::atomic_add(&counts(bin), 1ULL);
        } else if (on_gpu) {
          Kokkos::atomic_add(&own(bin), 1U);
        } else {
          ++own(bin);  // a team is one thread
        }
      }
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bins), [&](int bin) {
      Kokkos::atomic_add(&counts(bin), static_cast<unsigned long long>(own(bin)));
    });
  }
};

template <Rung rung>
Case rung_case(const char* variant, const char* implementation, const View<const float>& xyz,
               const std::vector<double>& edges) {
  const ExecutionSpace space;
  std::vector<float> limits;
  limits.reserve(edges.size());
  for (const double edge : edges)
    limits.push_back(static_cast<float>(rung == Rung::squared || rung == Rung::scratch ? edge * edge : edge));
  const Index size = size_of(xyz) / 3, each = Ladder<rung>::points_each;
  const Index blocks = ceil_div(ceil_div(size, each) - world().rank(), world().size());
  // Blocks alone are too few for a large device. Half of these teams have pairs, and they fill it four times
  // over.
  const Index teams = Index{8} * space.concurrency() / (on_gpu ? each : 1);
  const Index spans = lesser(ceil_div(teams, greater<Index>(blocks, 1)), ceil_div(size, 32));
  const Ladder<rung> functor{xyz,
                             upload(space, "limits", limits),
                             allocate<unsigned long long>("counts", limits.size() - 1),
                             world().rank(),
                             world().size(),
                             spans,
                             2};
  const auto count = [=](Phases& phases) {
    TeamPolicy policy(space, static_cast<int>(blocks * spans), on_gpu ? functor.points_each : 1);
    policy.set_chunk_size(1).set_scratch_size(
        0, Kokkos::PerTeam(ScratchView<unsigned>::shmem_size(limits.size())));
    Kokkos::deep_copy(space, functor.counts, 0);
    Kokkos::parallel_for("metrikos::suites::ladder", policy, functor);
    const std::vector<unsigned long long> own = download(space, functor.counts);
    points::Counts counts(own.begin(), own.end());
    const Timed timed(phases.communication);
    world().all_sum(counts);
    return points::Tally{counts};
  };
  return returning_case(variant, implementation, Catalogue<float>::tolerance, count,
                        Catalogue<float>::values_of);
}

points::Plan ladder_plan(const Settings& settings, double reach) {
  return {points::spaced_edges(false, 0, reach, static_cast<double>(settings.counts("bins")[0]))};
}

Needs check_ladder(const Settings& settings) {
  Needs needs;
  for (const Index size : settings.counts("sizes")) {
    if (settings.counts("bins")[0] > 4096 || size > 1 << 23)
      throw InputError("the ladder takes at most 4096 bins and 2^23 points");
    for (const double reach : settings.numbers("reaches")) {
      ladder_plan(settings, reach).check();
      Needs workload = point_needs(settings, size);
      workload.rank_memory += 2 * bytes_of(3 * size, Precision::f32);  // the rungs take all points on each rank
      needs.then(workload);
    }
  }
  return needs;
}

void measure_ladder(Harness& harness, Index size, double reach) {
  points::Plan plan = ladder_plan(harness, reach);
  const Catalogue<float> catalogue(generated_points(harness, size, 1), plan);
  std::vector<float> coordinates;
  for (const auto& point : world().all_concatenate(catalogue.own))
    coordinates.insert(coordinates.end(), point.x, point.x + 3);
  const View<const float> xyz = upload(ExecutionSpace(), "points", coordinates);
  Group group = catalogue.group(plan, fmt::format("out to {:g} of the side", reach));
  group.items = points::pairs_among(size);
  group.cases = {rung_case<Rung::pow>("pow", "pow(d, 2), sqrt, shared atomics", xyz, plan.edges),
                 rung_case<Rung::multiply>("multiply", "d * d", xyz, plan.edges),
                 rung_case<Rung::sqrtf>("sqrtf", "sqrtf", xyz, plan.edges),
                 rung_case<Rung::squared>("squared", "squared edges", xyz, plan.edges),
                 rung_case<Rung::scratch>("scratch", "team scratch", xyz, plan.edges),
                 rung_case<Rung::l1>("l1", "team scratch, L1 norm", xyz, plan.edges),
                 rung_case<Rung::max>("max", "team scratch, maximum norm", xyz, plan.edges)};
  group.cases[0].role = Role::baseline;
  if (harness.wants("l1")) group.cases[5].reference = catalogue.reference({plan.edges, {}, points::Norm::l1});
  if (harness.wants("max")) group.cases[6].reference = catalogue.reference({plan.edges, {}, points::Norm::max});
  plan.kernel = points::Kernel::all_pairs;
  group.cases.push_back(catalogue.tuned("all-pairs", tuned_name() + ", all pairs", plan));
  plan.kernel = points::Kernel::cells;
  group.cases.push_back(catalogue.tuned("cells", tuned_name() + ", cells", plan));
  harness.measure(group);
  harness.note(
      "Each rung keeps the changes above it, but for the two norms. Compilers fold pow(d, 2) into d * d, so "
      "the first rung passes the 2 at run time: it shows what pow costs where it is not folded. Pairs a second "
      "are of "
      "all pairs.");
}

void run_ladder(Harness& harness) {
  for (const Index size : harness.counts("sizes")) {
    for (const double reach : harness.numbers("reaches")) measure_ladder(harness, size, reach);
  }
}

const Registration ladder_suite({"ladder",
                                 "folk advice for an all-pairs histogram in f32, one change at a time",
                                 {"pow", "multiply", "sqrtf", "squared", "scratch", "l1", "max", "all-pairs",
                                  "cells"},
                                 R"(sizes = [6000]
bins = 100
reaches = [1.75, 0.1]  # the last edge, over the side of the cube that holds the points
)",
                                 run_ladder,
                                 "first rung",
                                 "pairs",
                                 false,
                                 check_ladder,
                                 false,
                                 true});

}  // namespace metrikos::suites::of_ladder
