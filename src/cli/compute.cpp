#include "cli/compute.hpp"

#include <fmt/format.h>

#include "metrikos/core/isa.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"

namespace metrikos::cli {

void compute(const ComputeArguments& arguments, const std::string& family) {
  if (arguments.inputs.size() > 2) {
    throw InputError(fmt::format("{} inputs were given, but a metric takes at most two; put a glob in quotes",
                                 arguments.inputs.size()));
  }
  if (!arguments.isa.empty()) world().together([&] { use_isa(arguments.isa); });
  InputSpecs inputs;
  for (const std::string& text : arguments.inputs) inputs.push_back(io::resolve_input(text, arguments.text));
  if (!arguments.points.randoms.empty())
    inputs.push_back(io::resolve_input(arguments.points.randoms, arguments.text));
  Output output(arguments, inputs);
  (family == "strings"  ? compute_strings
   : family == "points" ? compute_points
                        : compute_distributions)(arguments, inputs, output);
  output.finish();
}

}  // namespace metrikos::cli
