// The algorithm of portable.cpp in plain CUDA and HIP.
#include "launch/gpu.hpp"
#include "strings/job.hpp"

namespace metrikos::suites::native {

using similarity::Word;

/// A block's scratch is its part of `spacious` or, if that is null, its shared memory.
__global__ void score_blocks(const similarity::Job job, Word* spacious) {
  extern __shared__ Word shared_words[];
  const int lane = thread_in_block(), lanes = threads_in_block();
  Word* const scratch = spacious != nullptr ? spacious + blockIdx.x * job.scratch_words(lanes) : shared_words;
  for (Index row = blockIdx.x; row < job.rows; row += gridDim.x) {
    for (Index k = lane; k < job.table_words(row); k += lanes) scratch[k] = 0;
    __syncthreads();
    for (int word = lane; word < similarity::words_for(job.a[row].length); word += lanes)
      job.mark_word(row, word, scratch);
    __syncthreads();
    job.score_lane(row, lane, lanes, scratch,
                   [](unsigned long long* counter) { return atomicAdd(counter, 1ULL); });
    __syncthreads();
  }
}

void score_rows(const similarity::Job& job) {
  constexpr Index most_spacious_blocks = 1024;  // about what a device runs at once
  const int threads = block_threads(job.tuning);
  const std::size_t bytes = job.scratch_words(threads) * sizeof(Word);
  if (bytes <= most_shared_bytes) {
    launch(score_blocks, job.rows, threads, bytes, job, static_cast<Word*>(nullptr));
  } else {
    const Index blocks = lesser(job.rows, most_spacious_blocks);
    launch(score_blocks, blocks, threads, 0, job, static_cast<Word*>(kept_memory(blocks * bytes)));
  }
  synchronize();
}

}  // namespace metrikos::suites::native
