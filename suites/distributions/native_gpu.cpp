// The algorithm of portable.cpp in plain CUDA and HIP.
#include "distributions/job.hpp"
#include "launch/gpu.hpp"

namespace metrikos::suites::native {

using namespace divergences;

__device__ inline void deposit(Sums& into, const Sums& part, bool is_shared) {
  if (is_shared) {
    atomicAdd(&into.p, part.p);
    atomicAdd(&into.q, part.q);
    atomicAdd(&into.term, part.term);
  } else {
    into = part;
  }
}

/// Thread 0 gets the sums.
template <class Real>
__device__ Sums sum_row_part(const Job<Real>& job) {
  const Range part = job.row_part(blockIdx.x);
  const Real *const p = job.p + part.begin, *const q = job.q + part.begin;
  const double parameter = job.parameter(blockIdx.x / job.chunks());
  Sums own;
  with_term(job.formula.term, [&](auto term) {
    for (int i = thread_in_block(); i < part.size(); i += threads_in_block())
      own += element<decltype(term)::value>(p[i], q[i], parameter);
  });
  return {block_sum(own.p), block_sum(own.q), block_sum(own.term)};
}

template <class Real>
__global__ void sum_chunks(const Job<Real> job, Sums* of_blocks) {
  const Sums part = sum_row_part(job);
  if (thread_in_block() == 0) of_blocks[blockIdx.x] = part;
}

template <class Real>
__global__ void sum_rows(const Job<Real> job) {
  const Sums part = sum_row_part(job);
  if (thread_in_block() == 0) deposit(job.sums[blockIdx.x / job.chunks()], part, job.shares_slices());
}

template <class Real>
__global__ void sum_tiles(const Job<Real> job) {
  __shared__ LaneSums sums;
  const Tile tile = job.tile(blockIdx.x);
  const int first = thread_in_block(), stride = threads_in_block();  // a lane stays with one thread
  for (int lane = first; lane < tile.lanes; lane += stride) sums.start(job, tile, lane);
  with_term(job.formula.term, [&](auto term) {
    for (int step = 0; step <= tile.steps; ++step) {
      for (int lane = first; lane < (step < tile.steps ? tile.lanes : tile.ragged); lane += stride)
        sums.add<decltype(term)::value>(job.p, job.q, tile, step, lane);
    }
  });
  for (int lane = first; lane < tile.lanes; lane += stride)
    deposit(job.sums[LaneSums::slice_of(job, tile, lane)], sums[lane], job.shares_slices());
}

template <class Real>
__global__ void set_values(const Job<Real> job) {
  if (const Index s = thread_in_grid(); s < job.slices) job.values[s] = job.formula.value(job.sums[s]);
}

/// One block. Unlike atomics, it adds p and q in the same order, so equal inputs have equal sums.
__global__ void sum_blocks(const Sums* of_blocks, Index count, Sums* total) {
  Sums own;
  for (Index k = thread_in_block(); k < count; k += threads_in_block()) own += of_blocks[k];
  const Sums all = {block_sum(own.p), block_sum(own.q), block_sum(own.term)};
  if (thread_in_block() == 0) *total = all;
}

template <class Real>
Sums sum(const Job<Real>& job) {
  const Index blocks = job.chunks();
  auto* const of_blocks = static_cast<Sums*>(kept_memory((blocks + 1) * sizeof(Sums)));
  launch(sum_chunks<Real>, blocks, block_threads(job.tuning), 0, job, of_blocks);
  launch(sum_blocks, 1, 256, 0, static_cast<const Sums*>(of_blocks), blocks, of_blocks + blocks);
  return fetch(of_blocks + blocks);
}

template <class Real>
void along(const Job<Real>& job) {
  if (job.shares_slices()) clear(job.sums, job.slices);
  launch(job.by_rows() ? sum_rows<Real> : sum_tiles<Real>,
         job.by_rows() ? job.slices * job.chunks() : job.tiles(), block_threads(job.tuning), 0, job);
  launch(set_values<Real>, ceil_div(job.slices, 256), 256, 0, job);
  synchronize();
}

template Sums sum(const Job<float>&);
template Sums sum(const Job<double>&);
template void along(const Job<float>&);
template void along(const Job<double>&);

}  // namespace metrikos::suites::native
