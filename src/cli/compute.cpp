#include "cli/compute.hpp"

#include <fmt/format.h>

#include "cli/each.hpp"
#include "cli/forecast_output.hpp"
#include "metrikos/core/host_tasks.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/columns.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/where.hpp"

namespace metrikos::cli {

void compute(const ComputeArguments& arguments, const std::string& family) {
  if (arguments.inputs.size() > 2) {
    throw InputError(
        fmt::format("{} inputs were given, but a metric takes at most two; put a glob in quotes, which joins "
                    "its files into one input, or also give --each, which makes each a job of its own",
                    arguments.inputs.size()));
  }
  if (arguments.each && family == "strings")
    throw InputError("--each is for pair counts and distributions, since lists of strings differ in length");
  if (!arguments.checkpoint.empty() &&
      (arguments.strings.aligned || (family == "distributions" && !arguments.distributions.pairwise)))
    throw InputError("--checkpoint is for pair counts, for strings without --aligned, and for --pairwise");
  if (!arguments.isa.empty()) world().together([&] { use_isa(arguments.isa); });
  std::optional<DryRun> dry_run;
  if (arguments.dry_run) dry_run.emplace(process_seconds());
  InputSpecs inputs;
  io::TextOptions options = arguments.text;
  options.gaps_are_nan = arguments.distributions.nan != "raise" || arguments.distributions.labels;
  options.for_each = [](Index tasks, const std::function<void(Index)>& body) {
    for_each_on_host("metrikos::parse_text", tasks, body);
  };
  std::vector<std::string> keys = io::column_list(arguments.strings.id);
  for (const std::string& names : arguments.strings.block) {
    for (const std::string& name : io::column_list(names)) keys.push_back(name);
  }
  if (!arguments.where.empty() && arguments.where.size() != arguments.inputs.size()) {
    throw InputError(fmt::format(
        "give --where once for each input: {}, not {}; {}", arguments.inputs.size(), arguments.where.size(),
        arguments.where.size() < arguments.inputs.size() ? "--where all keeps every row"
                                                         : "to compare two selections, name the file twice"));
  }
  for (std::size_t k = 0; k < arguments.inputs.size(); ++k) {
    inputs.push_back(io::resolve_where(arguments.inputs[k],
                                       arguments.where.empty() ? "all" : arguments.where[k], options, keys));
  }
  for (const io::InputSpec& input : inputs) {
    if (arguments.each && input.where && input.where->list)
      check_partner(inputs[0], *input.where->list, "the column of --where");
  }
  if (arguments.each && inputs.size() > 1) {
    // The shell may have expanded a glob of two files.
    if (!inputs[0].is_pattern)
      throw InputError("with --each, the first of two inputs must be a glob in quotes");
    check_partner(inputs[0], inputs[1], "the second input");
  }
  if (family == "points") return compute_points(arguments, inputs);
  Output output(arguments, inputs);
  (family == "strings" ? compute_strings : compute_distributions)(arguments, inputs, output);
  output.finish();
}

}  // namespace metrikos::cli
