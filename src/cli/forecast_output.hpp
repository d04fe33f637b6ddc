// What `compute --dry-run` prints in place of a value.
#pragma once

#include <string>

#include "metrikos/core/dry_run.hpp"

namespace metrikos::cli {

/// Since this process started.
double process_seconds();

/// Collective. Only rank 0's `output_bytes` count.
void print_forecast(const DryRun& job, const std::string& metric, double output_bytes, bool json);

}  // namespace metrikos::cli
