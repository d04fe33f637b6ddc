// The algorithm of portable.cpp in plain OpenMP.
#include <algorithm>
#include <vector>

#include "strings/job.hpp"

namespace metrikos::suites::native {

void score_rows(const similarity::Job& job) {
  const auto claim = [](unsigned long long* counter) {
    unsigned long long old = 0;
#pragma omp atomic capture
    old = (*counter)++;
    return old;
  };
#pragma omp parallel num_threads(job.tuning.threads)
  {
    std::vector<similarity::Word> scratch(job.scratch_words(1));
#pragma omp for schedule(dynamic) nowait
    for (Index row = 0; row < job.rows; ++row) {
      std::fill_n(scratch.begin(), job.table_words(row), 0);
      for (int word = 0; word < similarity::words_for(job.a[row].length); ++word)
        job.mark_word(row, word, scratch.data());
      run_as(job.tuning.isa, [&] { job.score_lane(row, 0, 1, scratch.data(), claim); });
    }
  }
}

}  // namespace metrikos::suites::native
