// The algorithm of portable.cpp in plain OpenMP.
#include <algorithm>
#include <utility>
#include <vector>

#include "points/cell_list.hpp"

namespace metrikos::suites::native {

/// Called by every thread of a parallel region.
template <class Real>
void sort_into_cells(const cells::Job<Real>& job) {
#pragma omp for schedule(static)
  for (int cell = 0; cell <= job.cells; ++cell) job.starts[cell] = 0;
#pragma omp for schedule(static)
  for (int i = 0; i < job.size; ++i) {
    const int cell = job.cell_of(i);
    int place = 0;
#pragma omp atomic capture
    place = job.starts[cell]++;
    job.places[i] = place;
  }
#pragma omp single
  for (int cell = 0, before = 0; cell <= job.cells; ++cell) before += std::exchange(job.starts[cell], before);
#pragma omp for schedule(static)
  for (int i = 0; i < job.size; ++i) job.move_to_place(i);
}

template <class Real>
void count_pairs(const cells::Job<Real>& job) {
  std::fill_n(job.counts, job.bins, 0);
  std::fill_n(job.sums, job.bins, 0);
#pragma omp parallel num_threads(job.tuning.threads)
  {
    sort_into_cells(job);
    std::vector<unsigned> counts(job.bins);
    std::vector<double> sums(job.weighted_bins());
    std::vector<Real> kept(cells::batch);
    const bool is_weighted = job.weights != nullptr;
    const auto add = [is_weighted, count = counts.data(), sum = sums.data()](int bin, double weight) {
      ++count[bin];
      if (is_weighted) sum[bin] += weight;
    };
#pragma omp for schedule(dynamic) nowait
    for (Index team = 0; team < ceil_div(job.size, cells::team_points); ++team) {
      const Range own = job.points_of(team);
      for (Index i = own.begin; i < own.end; ++i)
        run_as(job.tuning.isa, [&] { cells::Job<Real>(job).count(static_cast<int>(i), kept.data(), add); });
      for (int bin = 0; bin < job.bins; ++bin) {
        const unsigned count = std::exchange(counts[bin], 0);
        if (count == 0) continue;
#pragma omp atomic
        job.counts[bin] += count;
        if (!is_weighted) continue;
        const double sum = std::exchange(sums[bin], 0);
#pragma omp atomic
        job.sums[bin] += sum;
      }
    }
  }
}

template void count_pairs(const cells::Job<float>&);
template void count_pairs(const cells::Job<double>&);

}  // namespace metrikos::suites::native
