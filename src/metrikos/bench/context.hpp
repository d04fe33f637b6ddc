// Provenance: this build, this machine and this job.
#pragma once

#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

/// The version of results.json.
constexpr int format_version = 1;

/// Collective. Its `warnings` say why a time from this job may mislead.
io::Json describe_context();

/// Bytes a second, by their makers' figures, of all the GPUs that the ranks use. NaN on CPUs.
double nominal_bandwidth(const io::Json& context);

/// The last-level caches that the ranks can use, or their devices' L2.
double cache_bytes(const io::Json& context);

}  // namespace metrikos::bench
