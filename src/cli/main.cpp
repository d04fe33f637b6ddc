#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/compute.hpp"
#include "cli/program.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/os/cleanup.hpp"

namespace metrikos::cli {
namespace {

/// For a job that is signalled before it has opened its checkpoint, as while an input is imported.
void stop_before_start() {
  distributed::note("stopped by a signal while opening the inputs; run the same command again");
  os::RemovedOnSignal::remove_all();
  _exit(stopped_status);
}

int dispatch(const Arguments& arguments) {
  const std::string& command = arguments.command;
  if (command == "run") return run_benchmarks(arguments);
  if (command == "list") return list();
  if (command == "import") return import_file(arguments.imported);
  if (command == "advise") return advise(arguments.advise);
  if (command == "info")
    return arguments.info_file.empty() ? describe_machine(arguments) : describe_file(arguments.info_file);
  if (command == "generate") {
    const GenerateArguments& options = arguments.generate;
    synthetic::Recipe recipe = options.recipe;
    recipe.spread = synthetic::parse_spread(options.data, "--data");
    synthetic::generate(options.kind, recipe, options.out, options.force);
  } else if (command == "compute") {
    const std::string &metric = arguments.compute.metric, family = family_of(metric);
    for (const FamilyOption& option : arguments.family_options) {
      const bool is_shared = option.name == "--top-k" && family == "distributions";
      if (option.family != family && !is_shared)
        throw InputError(fmt::format("{} is for {}, not for {}", option.name, option.family, metric));
    }
    if (!arguments.compute.checkpoint.empty()) os::catch_stop_signals();
    start_kokkos(arguments);
    constexpr double grace_seconds = 1.5;
    std::optional<os::StopSignals> opening;
    if (!arguments.compute.checkpoint.empty()) opening.emplace([] {}, grace_seconds, stop_before_start, false);
    try {
      compute(arguments.compute, family);
    } catch (const Stopped&) {
      note_stop(arguments.compute.checkpoint);
      return stopped_status;
    }
  }
  return 0;
}

}  // namespace
}  // namespace metrikos::cli

int main(int argc, char** argv) {
  using namespace metrikos::cli;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string command = words.empty() ? "" : words[0];
  const bool in_python =
      command == "study" || command == "compare" || command == "check" || command == "report";
  // Those commands and the advisor start other programs, and leave MPI to them.
  return run_program(!in_python && command != "advise", [&] {
    if (in_python) run_in_python(words);
    return dispatch(parse_arguments(words, Commands::all));
  });
}
