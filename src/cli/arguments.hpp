// The command line of `metrikos`, and of a program that links Metrikos::bench_main.
#pragma once

#include "cli/compute_arguments.hpp"
#include "metrikos/bench/runner.hpp"
#include "metrikos/synthetic/generate.hpp"

namespace metrikos::cli {

struct GenerateArguments {
  std::string kind, out, data = "uniform";
  synthetic::Recipe recipe;
  bool force = false;
};

struct ImportArguments {
  std::string input, out;
  io::TextOptions text;
  bool force = false;
};

struct AdviseArguments {
  std::vector<std::string> program;
  std::string report, json, html, on;
  int rank = 0, recording_megabytes = 1000;
  bool force = false;
};

/// An option that was given, and that only one family of metrics takes.
struct FamilyOption {
  std::string name, family;
};

struct Arguments {
  std::string command;  ///< empty when the help or the version has been shown
  std::vector<std::string> kokkos_flags;

  bench::RunRequest run;
  bool only_check = false;
  ComputeArguments compute;
  std::vector<FamilyOption> family_options;
  GenerateArguments generate;
  ImportArguments imported;
  AdviseArguments advise;
  std::string info_file;
};

enum class Commands {
  all,
  benchmarks  ///< only run, list and info
};

/// `words` follow the program's name. Throws for bad usage.
Arguments parse_arguments(std::vector<std::string> words, Commands commands);

}  // namespace metrikos::cli
