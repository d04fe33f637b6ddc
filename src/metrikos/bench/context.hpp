// Provenance: this build, this machine and this job.
#pragma once

#include "metrikos/bench/json.hpp"

namespace metrikos::bench {

/// Of results.json.
constexpr int format_version = 1;

/// Collective. Its `warnings` say why a time from this job may mislead.
Json describe_context();

/// The last-level caches that the ranks can use, or their devices' L2.
double cache_bytes(const Json& context);

}  // namespace metrikos::bench
