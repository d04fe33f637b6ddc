// Metrikos::bench_main: the main function of a program whose suites are someone's own.
#include "cli/program.hpp"

int main(int argc, char** argv) {
  using namespace metrikos::cli;
  return run_program(true, [&] {
    const Arguments arguments = parse_arguments({argv + 1, argv + argc}, Commands::benchmarks);
    if (arguments.command == "run") return run_benchmarks(arguments);
    if (arguments.command == "list") return list_suites();
    if (arguments.command == "info") return describe_machine(arguments);
    return 0;
  });
}
