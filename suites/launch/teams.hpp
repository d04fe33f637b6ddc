// The team policies of the portable kernels.
#pragma once

#include "launch/tuning.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos::suites::portable {

using EvenTeams = Kokkos::TeamPolicy<ExecutionSpace>;
using UnevenTeams = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;

/// Level 0 is a GPU's shared memory. What does not fit there goes to level 1, which is ordinary memory.
KOKKOS_INLINE_FUNCTION int scratch_level(std::size_t bytes) { return bytes <= 31 << 10 ? 0 : 1; }

/// The next array of a team's scratch. With the level as a variable, a GPU would keep the team in local memory.
template <class T, class Member>
KOKKOS_INLINE_FUNCTION ScratchView<T> take_scratch(const Member& team, int level, Index count) {
  const ScratchView<T> near(team.team_scratch(0), level == 0 ? count : 0),
      far(team.team_scratch(1), level == 1 ? count : 0);
  return ScratchView<T>(level == 0 ? near.data() : far.data(), count);
}

/// The threads of a team, times their vector lanes. TeamVectorRange spreads its indices over these.
template <class Policy>
int lanes_of(const Policy& policy) {
  return policy.team_size() * policy.impl_vector_length();
}

/// Throws InputError if a team cannot have that much.
template <class Policy>
Policy with_scratch(Policy policy, std::size_t bytes) {
  if (bytes > static_cast<std::size_t>(Policy::scratch_size_max(1)))
    throw InputError("a team would need more scratch memory than Kokkos allows");
  const int level = scratch_level(bytes);
  return policy.set_scratch_size(1 - level, Kokkos::PerTeam(0)).set_scratch_size(level, Kokkos::PerTeam(bytes));
}

/// `league` teams of the shape that `tuning` asks for, each with this much scratch. Throws InputError if the
/// kernel cannot have that.
template <class Policy, class Kernel, class Pattern = Kokkos::ParallelForTag>
Policy teams(Index league, const Tuning& tuning, const Kernel& kernel, std::size_t scratch = 0,
             Pattern pattern = {}) {
  const int lanes = greater(tuning.vector_length, 1);  // one is Kokkos's default
  if (lanes > Policy::vector_length_max() || (lanes & (lanes - 1)) != 0)
    throw InputError("vector_length is a power of two, up to " + std::to_string(Policy::vector_length_max()));
  const Policy any = with_scratch(Policy(1, Kokkos::AUTO, lanes), scratch);
  const int size = tuning.team_size > 0 ? tuning.team_size : any.team_size_recommended(kernel, pattern);
  if (tuning.team_size > 0 && size > any.team_size_max(kernel, pattern))
    throw InputError("this kernel's teams have at most " + std::to_string(any.team_size_max(kernel, pattern)) +
                     " threads here");
  return with_scratch(Policy(static_cast<int>(league), size, lanes).set_chunk_size(1), scratch);
}

}  // namespace metrikos::suites::portable
