// String similarity in Kokkos, for every back end.
#include "launch/teams.hpp"
#include "strings/job.hpp"

namespace metrikos::suites::portable {

struct ScoreRow {
  similarity::Job job;
  int lanes = 1, level = 0;

  KOKKOS_INLINE_FUNCTION void operator()(const UnevenTeams::member_type& team) const {
    const Index row = team.league_rank();
    const auto scratch = take_scratch<similarity::Word>(team, level, job.scratch_words(lanes));
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, job.table_words(row)), [&](Index k) { scratch(k) = 0; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, similarity::words_for(job.a[row].length)),
                         [&](int word) { job.mark_word(row, word, scratch.data()); });
    team.team_barrier();
    const auto claim = [](unsigned long long* counter) { return Kokkos::atomic_fetch_add(counter, 1ULL); };
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, lanes), [&](int lane) {
      run_as(job.tuning.isa, [&] { job.score_lane(row, lane, lanes, scratch.data(), claim); });
    });
  }
};

void score_rows(const similarity::Job& job) {
  ScoreRow kernel{job};
  const auto policy =
      teams<UnevenTeams>(job.rows, job.tuning, kernel, job.table_words() * sizeof(similarity::Word));
  kernel.lanes = lanes_of(policy);
  const std::size_t bytes = ScratchView<similarity::Word>::shmem_size(job.scratch_words(kernel.lanes));
  kernel.level = scratch_level(bytes);
  Kokkos::parallel_for("portable::strings", with_scratch(policy, bytes), kernel);
  Kokkos::fence();
}

}  // namespace metrikos::suites::portable
