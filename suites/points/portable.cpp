// Pair counts in Kokkos, for every back end.
#include "launch/teams.hpp"
#include "points/cell_list.hpp"

namespace metrikos::suites::portable {

template <class Real>
void sort_into_cells(const cells::Job<Real>& job) {
  const RangePolicy all_points(0, job.size), all_cells(0, job.cells + 1);
  Kokkos::parallel_for(
      "portable::clear", all_cells, KOKKOS_LAMBDA(Index cell) { job.starts[cell] = 0; });
  Kokkos::parallel_for(
      "portable::fill_cells", all_points,
      KOKKOS_LAMBDA(Index i) { job.places[i] = Kokkos::atomic_fetch_add(&job.starts[job.cell_of(i)], 1); });
  Kokkos::parallel_scan(
      "portable::cell_starts", all_cells, KOKKOS_LAMBDA(Index cell, int& before, bool is_final) {
        const int count = job.starts[cell];
        if (is_final) job.starts[cell] = before;
        before += count;
      });
  Kokkos::parallel_for(
      "portable::sort", all_points, KOKKOS_LAMBDA(Index i) { job.move_to_place(i); });
}

/// A team counts into a histogram in its scratch, and adds that to the whole one at the end.
template <class Real>
struct CountTeam {
  cells::Job<Real> job;
  int level = 0;
  bool is_alone = false;  ///< a team of one lane needs no atomics in its scratch

  KOKKOS_INLINE_FUNCTION void operator()(const UnevenTeams::member_type& team) const {
    const auto sums = take_scratch<double>(team, level, job.weighted_bins());
    const auto kept = take_scratch<Real>(team, level, cells::batch);
    const auto counts = take_scratch<unsigned>(team, level, job.bins);
    const bool is_weighted = job.weights != nullptr;
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, job.bins), [&](int bin) {
      counts(bin) = 0;
      if (is_weighted) sums(bin) = 0;
    });
    team.team_barrier();
    const auto add = [is_weighted, is_alone = is_alone, count = counts.data(), sum = sums.data()](
                         int bin, double weight) {
      is_alone ? void(++count[bin]) : Kokkos::atomic_add(count + bin, 1U);
      if (is_weighted) is_alone ? void(sum[bin] += weight) : Kokkos::atomic_add(sum + bin, weight);
    };
    const Range own = job.points_of(team.league_rank());
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, own.begin, own.end), [&](Index i) {
      run_as(job.tuning.isa,
             [&] { cells::Job<Real>(job).count(static_cast<int>(i), is_alone ? kept.data() : nullptr, add); });
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, job.bins), [&](int bin) {
      if (counts(bin) == 0) return;
      Kokkos::atomic_add(&job.counts[bin], static_cast<unsigned long long>(counts(bin)));
      if (is_weighted) Kokkos::atomic_add(&job.sums[bin], sums(bin));
    });
  }
};

template <class Real>
void count_pairs(const cells::Job<Real>& job) {
  const std::size_t bytes = ScratchView<double>::shmem_size(job.weighted_bins()) +
                            ScratchView<Real>::shmem_size(cells::batch) +
                            ScratchView<unsigned>::shmem_size(job.bins);
  CountTeam<Real> kernel{job, scratch_level(bytes)};
  const auto policy = teams<UnevenTeams>(ceil_div(job.size, cells::team_points), job.tuning, kernel, bytes);
  kernel.is_alone = lanes_of(policy) == 1;
  sort_into_cells(job);
  Kokkos::parallel_for(
      "portable::clear", RangePolicy(0, job.bins),
      KOKKOS_LAMBDA(Index bin) { job.counts[bin] = 0, job.sums[bin] = 0; });
  Kokkos::parallel_for("portable::pairs", policy, kernel);
  Kokkos::fence();
}

template void count_pairs(const cells::Job<float>&);
template void count_pairs(const cells::Job<double>&);

}  // namespace metrikos::suites::portable
