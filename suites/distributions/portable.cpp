// The divergences in Kokkos, for every back end.
#include "distributions/job.hpp"
#include "launch/teams.hpp"

namespace metrikos::suites::portable {

using namespace divergences;
using Member = EvenTeams::member_type;

/// Every thread of the team gets the sums.
template <class Real>
KOKKOS_INLINE_FUNCTION Sums sum_row_part(const Member& team, const Job<Real>& job) {
  const Range part = job.row_part(team.league_rank());
  const Real *const p = job.p + part.begin, *const q = job.q + part.begin;
  const double parameter = job.parameter(team.league_rank() / job.chunks());
  Sums sums;
  with_term(job.formula.term, [&](auto term) {
    run_as(job.tuning.isa, [&] {
      Kokkos::parallel_reduce(
          Kokkos::TeamVectorRange(team, static_cast<int>(part.size())),
          [=](int i, Sums& own) { own += element<decltype(term)::value>(p[i], q[i], parameter); },
          Merge<Sums>(sums));
    });
  });
  return sums;
}

template <class Real>
Sums sum(const Job<Real>& job) {
  const auto kernel = KOKKOS_LAMBDA(const Member& team, Sums& total) {
    const Sums part = sum_row_part(team, job);
    Kokkos::single(Kokkos::PerTeam(team), [&] { total += part; });
  };
  Sums total;
  Kokkos::parallel_reduce("portable::divergence",
                          teams<EvenTeams>(job.chunks(), job.tuning, kernel, 0, Kokkos::ParallelReduceTag()),
                          kernel, Merge<Sums, Kokkos::HostSpace>(total));
  return total;
}

KOKKOS_INLINE_FUNCTION void deposit(Sums& into, const Sums& part, bool is_shared) {
  if (is_shared) {
    Kokkos::atomic_add(&into.p, part.p);
    Kokkos::atomic_add(&into.q, part.q);
    Kokkos::atomic_add(&into.term, part.term);
  } else {
    into = part;
  }
}

template <class Real>
void sum_rows(const Job<Real>& job) {
  const auto kernel = KOKKOS_LAMBDA(const Member& team) {
    const Sums part = sum_row_part(team, job);
    Kokkos::single(Kokkos::PerTeam(team),
                   [&] { deposit(job.sums[team.league_rank() / job.chunks()], part, job.shares_slices()); });
  };
  Kokkos::parallel_for("portable::rows", teams<EvenTeams>(job.slices * job.chunks(), job.tuning, kernel),
                       kernel);
}

template <class Real>
KOKKOS_INLINE_FUNCTION void sum_tile(const Member& team, const Job<Real>& job) {
  const Tile tile = job.tile(team.league_rank());
  const bool is_shared = job.shares_slices();
  auto* const sums = static_cast<LaneSums*>(team.team_scratch(0).get_shmem(sizeof(LaneSums)));
  const auto lanes = Kokkos::TeamVectorRange(team, tile.lanes);  // a lane stays with one thread
  Kokkos::parallel_for(lanes, [&](int lane) { sums->start(job, tile, lane); });
  with_term(job.formula.term, [&](auto term) {
    run_as(job.tuning.isa, [&] {
      const auto add = [&](const auto& range, int step) {
        Kokkos::parallel_for(range, [=, p = job.p, q = job.q](int lane) {
          sums->template add<decltype(term)::value>(p, q, tile, step, lane);
        });
      };
      for (int step = 0; step < tile.steps; ++step) add(lanes, step);
      team.team_barrier();  // the ragged step deals the lanes out anew
      add(Kokkos::TeamVectorRange(team, tile.ragged), tile.steps);
    });
  });
  team.team_barrier();
  Kokkos::parallel_for(lanes, [&](int lane) {
    deposit(job.sums[LaneSums::slice_of(job, tile, lane)], (*sums)[lane], is_shared);
  });
}

template <class Real>
void sum_tiles(const Job<Real>& job) {
  const auto kernel = KOKKOS_LAMBDA(const Member& team) { sum_tile(team, job); };
  Kokkos::parallel_for("portable::tiles", teams<EvenTeams>(job.tiles(), job.tuning, kernel, sizeof(LaneSums)),
                       kernel);
}

template <class Real>
void along(const Job<Real>& job) {
  const RangePolicy slices(0, job.slices);
  if (job.shares_slices())
    Kokkos::parallel_for(
        "portable::clear", slices, KOKKOS_LAMBDA(Index s) { job.sums[s] = {}; });
  job.by_rows() ? sum_rows(job) : sum_tiles(job);
  Kokkos::parallel_for(
      "portable::values", slices, KOKKOS_LAMBDA(Index s) { job.values[s] = job.formula.value(job.sums[s]); });
  Kokkos::fence();
}

template Sums sum(const Job<float>&);
template Sums sum(const Job<double>&);
template void along(const Job<float>&);
template void along(const Job<double>&);

}  // namespace metrikos::suites::portable
