// The benchmark harness. A source that defines a bench::Registration, linked with Metrikos::bench_main, is a
// program that verifies, times and records its cases. docs/benchmarks.md explains how to write one.
#pragma once

#include "metrikos/bench/ceiling.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {

/// A case that times `launch()` and a fence. What is verified is `result`, a contiguous rank-1 View that the
/// launch writes; it is copied to the host outside the timed region.
template <class Result, class Launch>
Case kernel_case(std::string variant, std::string implementation, double tolerance, Result result,
                 Launch launch) {
  static_assert(Result::traits::dimension::rank == 1, "the result must be a View of rank 1");
  if (!result.span_is_contiguous())
    throw InputError("the result of the case " + variant + " must be contiguous");
  const auto run = [launch](Phases&) {
    launch();
    Kokkos::fence();
  };
  const auto value = [result] {
    const auto copy = download(ExecutionSpace(), result);
    return Values(copy.begin(), copy.end());
  };
  return {std::move(variant), std::move(implementation), run, value, tolerance};
}

}  // namespace metrikos::bench
