// The algorithm of portable.cpp in plain CUDA and HIP.
#include "launch/gpu.hpp"
#include "points/cell_list.hpp"

namespace metrikos::suites::native {

template <class Real>
__global__ void fill_cells(const cells::Job<Real> job) {
  if (const Index i = thread_in_grid(); i < job.size) job.places[i] = atomicAdd(&job.starts[job.cell_of(i)], 1);
}

template <class Real>
__global__ void move_to_places(const cells::Job<Real> job) {
  if (const Index i = thread_in_grid(); i < job.size) job.move_to_place(i);
}

/// A block counts into a histogram in its shared memory or, if that is too small, straight into the whole one.
template <class Real>
__global__ void count_blocks(const cells::Job<Real> job, bool fits) {
  extern __shared__ double sums[];
  auto* const counts = reinterpret_cast<unsigned*>(sums + job.weighted_bins());
  const bool is_weighted = job.weights != nullptr;
  const int first = thread_in_block(), stride = threads_in_block();
  for (int bin = first; fits && bin < job.bins; bin += stride) {
    counts[bin] = 0;
    if (is_weighted) sums[bin] = 0;
  }
  __syncthreads();
  const Range own = job.points_of(blockIdx.x);
  for (Index i = own.begin + first; i < own.end; i += stride) {
    job.count(static_cast<int>(i), nullptr, [&](int bin, double weight) {
      fits ? void(atomicAdd(counts + bin, 1U)) : void(atomicAdd(job.counts + bin, 1ULL));
      if (is_weighted) fits ? atomicAdd(sums + bin, weight) : atomicAdd(job.sums + bin, weight);
    });
  }
  __syncthreads();
  for (int bin = first; fits && bin < job.bins; bin += stride) {
    if (counts[bin] == 0) continue;
    atomicAdd(job.counts + bin, static_cast<unsigned long long>(counts[bin]));
    if (is_weighted) atomicAdd(job.sums + bin, sums[bin]);
  }
}

template <class Real>
void count_pairs(const cells::Job<Real>& job) {
  const int threads = block_threads(job.tuning);
  clear(job.starts, job.cells + 1);
  launch(fill_cells<Real>, ceil_div(job.size, 256), 256, 0, job);
  std::size_t room = 0;
  check(exclusive_sum(nullptr, room, job.starts, job.cells + 1));
  check(exclusive_sum(kept_memory(room), room, job.starts, job.cells + 1));
  launch(move_to_places<Real>, ceil_div(job.size, 256), 256, 0, job);
  clear(job.counts, job.bins);
  clear(job.sums, job.bins);
  const std::size_t bytes = job.weighted_bins() * sizeof(double) + job.bins * sizeof(unsigned);
  const bool fits = bytes <= most_shared_bytes;
  launch(count_blocks<Real>, ceil_div(job.size, cells::team_points), threads, fits ? bytes : 0, job, fits);
  synchronize();
}

template void count_pairs(const cells::Job<float>&);
template void count_pairs(const cells::Job<double>&);

}  // namespace metrikos::suites::native
