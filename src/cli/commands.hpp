// The subcommands and their arguments. Each returns the exit status, and throws InputError for bad input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrikos/bench/generate.hpp"
#include "metrikos/bench/runner.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::cli {

struct ComputeArguments {
  std::string metric, out, isa;
  std::vector<std::string> inputs;
  bool json = false, force = false;
  std::optional<Precision> precision;
  io::TextOptions text;

  struct Distributions {
    std::optional<double> base, alpha;
    std::optional<Index> axis;
    bool as_given = false;
    std::string convention, empty;
  } distributions;

  struct Strings {
    std::optional<Index> top_k;
    std::optional<double> min_score;
    std::string id;
    bool fold = false;
  } strings;

  struct Points {
    std::string edges, bins, box, norm = "l2", randoms;
    std::optional<Index> sample;
    std::uint64_t seed = 1;
  } points;
};

struct GenerateArguments {
  std::string kind, out;
  bench::Recipe recipe;
  bool force = false;
};

struct AdviseArguments {
  std::vector<std::string> program;
  std::string report, json, html, on;
  int rank = 0;
  bool force = false;
};

/// "distributions", "strings" or "points". Throws InputError, listing the metrics, for an unknown one.
std::string family_of(const std::string& metric);

int compute(const ComputeArguments& arguments);
int advise(AdviseArguments arguments);
int list();
int info(const std::string& file);

/// Replaces this process by the Python package's command of that name.
[[noreturn]] void run_in_python(const std::vector<std::string>& words);

/// Parses the command line and runs the subcommand.
int dispatch(std::vector<std::string> words);

}  // namespace metrikos::cli
