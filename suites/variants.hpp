// The rows of the tuned, portable and native variants, with their sweeps of team_size and vector_length.
#pragma once

#include <algorithm>
#include <cmath>

#include "launch/tuning.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/core/caller.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/core/team.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::suites {

/// The keys that the suites with these variants share.
constexpr const char* tuning_keys =
    R"(team_size = [0]      # each value is a case of its own; 0 is Kokkos's choice
vector_length = [0]
)";

inline void check_tuning(const bench::Settings& settings) {
  for (const std::string key : {"team_size", "vector_length"}) {
    for (const double value : settings.numbers(key)) {
      if (!(value >= 0 && value <= 1e9) || value != std::floor(value))
        throw InputError(key + " takes whole numbers from 0 to 1e9");
    }
  }
}

inline std::string gpu_name() { return gpu_kind() == GpuKind::cuda ? "CUDA" : "HIP"; }

/// The instruction set's display name.
inline std::string isa_name() {
  const Isa isa = current_isa();
  return isa == Isa::avx512 ? "AVX-512" : isa == Isa::avx2 ? "AVX2" : isa == Isa::neon ? "NEON" : "scalar";
}

/// What the library's kernels are written in here.
inline std::string tuned_name() {
  if (on_gpu) return "Tuned (" + gpu_name() + " warps)";
  if (uses_device_kernels()) return "Tuned (GPU code on CPU)";
  return current_isa() == Isa::scalar ? "Tuned (scalar)" : "Tuned (Highway, " + isa_name() + ")";
}

constexpr const char *python_name = "Tuned, from Python", *naive_name = "Kokkos, naive";

inline Tuning default_tuning() { return {0, 0, on_gpu ? 1 : ExecutionSpace().concurrency(), current_isa()}; }

/// Adds the library's case. On a GPU, that is one for each team_size.
inline void add_tuned(bench::Harness& harness, bench::Group& group, const bench::Case& tuned) {
  if (!on_gpu) return group.cases.push_back(tuned);
  for (const bench::Parameters& parameters : harness.sweep({"team_size"})) {
    const auto size = static_cast<int>(parameters["team_size"]);
    bench::Case& timed = group.cases.emplace_back(tuned);
    timed.parameters = parameters;
    timed.run = [size, run = tuned.run](bench::Phases& phases) {
      const LimitedCalls limits({0, nullptr, size});
      run(phases);
    };
    if (size != 0 && (size < warp_size || size > simt::largest_team || (size & (size - 1)) != 0))
      timed.absent = "its teams have a power of two of threads, from one warp to 256";
  }
}

/// The two versions of one plain kernel: in Kokkos, and in OpenMP, CUDA or HIP.
enum class Twin { portable, native };

inline bench::Case named(bench::Case timed, Twin twin) {
  timed.variant = twin == Twin::portable ? "portable" : "native";
  timed.implementation =
      twin == Twin::portable ? "Kokkos, portable" : (on_gpu ? gpu_name() : runtime_info().backend) + ", native";
  return timed;
}

/// Collective. Adds the cases of `portable` and `native`. `make(twin, tuning)` returns one, without its names.
template <class Make>
void add_twins(bench::Harness& harness, bench::Group& group, const Make& make) {
  const auto add = [&](Twin twin, const bench::Parameters& parameters, const Tuning& tuning) -> bench::Case& {
    bench::Case& timed = group.cases.emplace_back(named(make(twin, tuning), twin));
    timed.may_refuse = true;
    timed.parameters = parameters;
    return timed;
  };
  Tuning tuning = default_tuning();
  // Ranks may have different numbers of threads, and must skip the same cases.
  const auto fewest_threads = static_cast<int>(world().all_min(tuning.threads));
  for (const bench::Parameters& parameters : harness.sweep({"team_size", "vector_length"})) {
    tuning.team_size = static_cast<int>(parameters["team_size"]);
    tuning.vector_length = static_cast<int>(parameters["vector_length"]);
    bench::Case& portable = add(Twin::portable, parameters, tuning);
    if (!on_gpu && tuning.team_size > fewest_threads)
      portable.absent =
          "a team cannot have more than a rank's " + std::to_string(fewest_threads) + " thread(s)";
    if (on_gpu) add(Twin::native, parameters, tuning);
  }
  if (!on_gpu) add(Twin::native, {}, default_tuning());  // OpenMP's loops have no teams
}

inline bool wants_twins(const bench::Settings& settings) {
  return settings.wants("portable") || settings.wants("native");
}

}  // namespace metrikos::suites
