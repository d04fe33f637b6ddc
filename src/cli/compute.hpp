// `compute` for each family of metrics.
#pragma once

#include "cli/output.hpp"

namespace metrikos::cli {

using InputSpecs = std::vector<io::InputSpec>;

void compute_distributions(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output);
void compute_strings(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output);
/// A random catalogue is the last input.
void compute_points(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output);

}  // namespace metrikos::cli
