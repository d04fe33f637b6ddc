// A run's results, in the shape of Google Benchmark's JSON with fields added. docs/results.md describes them.
#pragma once

#include "metrikos/bench/json.hpp"
#include "metrikos/bench/timing.hpp"

namespace metrikos::bench {

std::string case_name(const std::string& suite, const Group& group, const std::string& variant);

/// The fields that say which workload a row belongs to.
Json group_fields(const std::string& suite, const Group& group);

/// Adds to `benchmarks` and `not_measured`.
void record(Json& results, const std::string& suite, const Group& group, std::vector<Measurement> measurements);

}  // namespace metrikos::bench
