#include "cli/compute.hpp"

#include <fmt/format.h>

#include "metrikos/core/host_tasks.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/columns.hpp"
#include "metrikos/io/inputs.hpp"

namespace metrikos::cli {

void compute(const ComputeArguments& arguments, const std::string& family) {
  if (arguments.inputs.size() > 2) {
    throw InputError(fmt::format("{} inputs were given, but a metric takes at most two; put a glob in quotes",
                                 arguments.inputs.size()));
  }
  if (!arguments.isa.empty()) world().together([&] { use_isa(arguments.isa); });
  InputSpecs inputs;
  io::TextOptions options = arguments.text;
  options.gaps_are_nan = arguments.distributions.nan != "raise";
  options.for_each = [](Index tasks, const std::function<void(Index)>& body) {
    for_each_on_host("metrikos::parse_text", tasks, body);
  };
  std::vector<std::string> keys = io::column_list(arguments.strings.id);
  for (const std::string& names : arguments.strings.block) {
    for (const std::string& name : io::column_list(names)) keys.push_back(name);
  }
  for (const std::string& text : arguments.inputs) inputs.push_back(io::resolve_input(text, options, keys));
  if (family == "points") return compute_points(arguments, inputs);
  Output output(arguments, inputs);
  (family == "strings" ? compute_strings : compute_distributions)(arguments, inputs, output);
  output.finish();
}

}  // namespace metrikos::cli
