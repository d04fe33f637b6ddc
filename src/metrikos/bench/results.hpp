// A run's results, in the shape of Google Benchmark's JSON with fields added. docs/results.md describes them.
#pragma once

#include "metrikos/bench/timing.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

/// The results of a run that has measured nothing yet.
io::Json empty_results(const io::Json& context);

/// The fields that say which workload a row belongs to.
io::Json group_fields(const std::string& suite, const Group& group);

/// Adds to `benchmarks` and `not_measured`.
void record(io::Json& results, const std::string& suite, const Group& group, const Measurements& measurements);

/// Under `metrikos advise`, logs when each round ran and each case's share of the ceiling.
void log_rounds(const std::string& suite, const Group& group, const Measurements& measurements);

}  // namespace metrikos::bench
