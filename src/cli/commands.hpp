// The subcommands that only `metrikos` has. Each returns the exit status, and throws InputError for bad input.
#pragma once

#include "cli/arguments.hpp"

namespace metrikos::cli {

/// "distributions", "strings" or "points". Throws InputError, listing the metrics, for an unknown one.
std::string family_of(const std::string& metric);

int advise(AdviseArguments arguments);
int list();
int describe_file(const std::string& file);
int import_file(const ImportArguments& arguments);

/// Replaces this process by the Python package's command of that name.
[[noreturn]] void run_in_python(const std::vector<std::string>& words);

}  // namespace metrikos::cli
