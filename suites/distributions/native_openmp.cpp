// The algorithm of portable.cpp in plain OpenMP.
#include "distributions/job.hpp"

namespace metrikos::suites::native {

using namespace divergences;

template <class Real>
Sums sum_row_part(const Job<Real>& job, Index team) {
  const Range part = job.row_part(team);
  const Real *const p = job.p + part.begin, *const q = job.q + part.begin;
  const double parameter = job.parameter(team / job.chunks());
  const auto size = static_cast<int>(part.size());
  Sums sums;
  with_term(job.formula.term, [&](auto term) {
    run_as(job.tuning.isa, [&] {
      Sums own;
      for (int i = 0; i < size; ++i) own += element<decltype(term)::value>(p[i], q[i], parameter);
      sums = own;
    });
  });
  return sums;
}

template <class Real>
Sums sum(const Job<Real>& job) {
  double p = 0, q = 0, term = 0;
#pragma omp parallel for schedule(static) reduction(+ : p, q, term) num_threads(job.tuning.threads)
  for (Index team = 0; team < job.chunks(); ++team) {
    const Sums part = sum_row_part(job, team);
    p += part.p, q += part.q, term += part.term;
  }
  return {p, q, term};
}

inline void deposit(Sums& into, const Sums& part, bool is_shared) {
  if (is_shared) {
#pragma omp atomic
    into.p += part.p;
#pragma omp atomic
    into.q += part.q;
#pragma omp atomic
    into.term += part.term;
  } else {
    into = part;
  }
}

template <class Real>
void sum_tile(const Job<Real>& job, Index team) {
  const Tile tile = job.tile(team);
  const bool is_shared = job.shares_slices();
  LaneSums sums;
  for (int lane = 0; lane < tile.lanes; ++lane) sums.start(job, tile, lane);
  with_term(job.formula.term, [&](auto term) {
    run_as(job.tuning.isa, [&, tile, p = job.p, q = job.q] {
      const auto add = [&](int lanes, int step) {
        for (int lane = 0; lane < lanes; ++lane) sums.add<decltype(term)::value>(p, q, tile, step, lane);
      };
      for (int step = 0; step < tile.steps; ++step) add(tile.lanes, step);
      add(tile.ragged, tile.steps);
    });
  });
  for (int lane = 0; lane < tile.lanes; ++lane)
    deposit(job.sums[LaneSums::slice_of(job, tile, lane)], sums[lane], is_shared);
}

template <class Real>
void along(const Job<Real>& job) {
#pragma omp parallel num_threads(job.tuning.threads)
  {
    if (job.shares_slices()) {
#pragma omp for schedule(static)
      for (Index s = 0; s < job.slices; ++s) job.sums[s] = {};
    }
    if (job.by_rows()) {
#pragma omp for schedule(static)
      for (Index team = 0; team < job.slices * job.chunks(); ++team)
        deposit(job.sums[team / job.chunks()], sum_row_part(job, team), job.shares_slices());
    } else {
#pragma omp for schedule(static)
      for (Index team = 0; team < job.tiles(); ++team) sum_tile(job, team);
    }
#pragma omp for schedule(static) nowait
    for (Index s = 0; s < job.slices; ++s) job.values[s] = job.formula.value(job.sums[s]);
  }
}

template Sums sum(const Job<float>&);
template Sums sum(const Job<double>&);
template void along(const Job<float>&);
template void along(const Job<double>&);

}  // namespace metrikos::suites::native
