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

template <class Real>
__global__ void sum_rows(const Job<Real> job) {
  const Range part = job.row_part(blockIdx.x);
  const Index slice = blockIdx.x / job.chunks();
  const Real *const p = job.p + part.begin, *const q = job.q + part.begin, parameter = job.parameter(slice);
  Sums own;
  with_term(job.formula.term, [&](auto term) {
    for (int i = thread_in_block(); i < part.size(); i += threads_in_block())
      own += element<decltype(term)::value>(p[i], q[i], parameter);
  });
  const Sums sums = {block_sum(own.p), block_sum(own.q), block_sum(own.term)};
  if (thread_in_block() == 0) deposit(job.sums[slice], sums, job.shares_slices());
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

template <class Real>
Sums sum(const Job<Real>& given) {
  Job<Real> job = given;
  job.sums = static_cast<Sums*>(kept_memory(sizeof(Sums)));
  clear(job.sums, 1);
  launch(sum_rows<Real>, job.chunks(), block_threads(job.tuning), 0, job);
  return fetch(job.sums);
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
