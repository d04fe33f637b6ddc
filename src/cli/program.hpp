// What `metrikos` shares with a program that links Metrikos::bench_main.
#pragma once

#include <functional>

#include "cli/arguments.hpp"

namespace metrikos::cli {

/// Runs `body`, between the start and end of MPI if `with_mpi`. An exception becomes one message and status 2.
int run_program(bool with_mpi, const std::function<int()>& body);

/// Collective. run_program() ends it.
void start_kokkos(const Arguments& arguments);

/// The `run` command.
int run_benchmarks(const Arguments& arguments);

/// Prints every suite's keys and defaults, as a config.
int list_suites();

/// Prints the build, the machine and the job.
int describe_machine(const Arguments& arguments);

}  // namespace metrikos::cli
