// `compute` for each family of metrics.
#pragma once

#include "cli/output.hpp"

namespace metrikos::cli {

/// Collective. `family` is that of the metric: "distributions", "strings" or "points".
void compute(const ComputeArguments& arguments, const std::string& family);

using InputSpecs = std::vector<io::InputSpec>;

void compute_distributions(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output);
void compute_strings(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output);
/// It opens its own Output, since its options name further inputs.
void compute_points(const ComputeArguments& arguments, const InputSpecs& data);

}  // namespace metrikos::cli
