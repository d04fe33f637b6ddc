// The benchmark harness. A source that defines a bench::Registration, linked with Metrikos::bench_main, is a
// program that verifies, times and records its cases. docs/benchmarks.md explains how to write one.
#pragma once

#include "metrikos/bench/ceiling.hpp"
#include "metrikos/bench/poison.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {

/// A case that times `launch()` and a fence. What is verified is `result`, a contiguous rank-1 View that the
/// launch writes. It is poisoned before a verified call, so a kernel that also reads it needs `reset`, which
/// gives it its starting values before every call. None of that is timed.
template <class Result, class Launch>
Case kernel_case(std::string variant, std::string implementation, double tolerance, Result result,
                 Launch launch, const std::function<void()>& reset = {}) {
  static_assert(Result::traits::dimension::rank == 1, "the result must be a View of rank 1");
  if (!result.span_is_contiguous())
    throw InputError("the result of the case " + variant + " must be contiguous");
  const auto run = [launch](Phases&) {
    launch();
    Kokkos::fence();
  };
  const auto turn = std::make_shared<int>(0);
  const auto value = [result, turn] {
    // Only rank 0 has a reference. Another rank may have no result, but not part of one.
    const Index unwritten = count_poisoned(result, *turn);
    if (world().all_max(unwritten > 0 && unwritten < size_of(result) ? 1 : 0) > 0) return Values{not_a_number};
    const auto copy = download(ExecutionSpace(), result);
    return Values(copy.begin(), copy.end());
  };
  Case timed{std::move(variant), std::move(implementation), run, value, tolerance};
  timed.poison = [result, turn] { poison(result, ++*turn); };
  if (reset) {
    timed.reset = [reset] {
      reset();
      Kokkos::fence();
    };
  }
  return timed;
}

}  // namespace metrikos::bench
