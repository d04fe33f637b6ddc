#pragma once

#include "metrikos/bench/case.hpp"
#include "metrikos/bench/poison.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::suites {

/// Collective. Every 997th of the ranks' values, and the sum of all. summarize() in peers.py does the same.
inline bench::Values digest(const double* own, Index count) {
  const bench::Values all = world().gather(bench::Values(own, own + count));
  bench::Values kept;
  long double sum = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % 997 == 0) kept.push_back(all[i]);
    sum += all[i];
  }
  kept.push_back(static_cast<double>(sum));
  return kept;
}

/// A case whose `call()` fills `values` with this rank's.
template <class Call>
bench::Case digest_case(const std::string& variant, const std::string& implementation, double tolerance,
                        const Staged<double>& values, const Call& call) {
  bench::Case timed{variant, implementation, [call](bench::Phases&) { call(); },
                    [values] { return digest(values.receive(ExecutionSpace(), values.size()), values.size()); },
                    tolerance};
  timed.poison = [values] { bench::poison(values.device()); };
  return timed;
}

}  // namespace metrikos::suites
