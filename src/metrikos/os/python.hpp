// The Python side of this installation: peers, studies, reports.
#pragma once

#include "metrikos/os/process.hpp"

namespace metrikos::os {

/// The command that runs a module of the `metrikos` package that lies beside this program. The interpreter is
/// METRIKOS_PYTHON, or the one that the package was built for, or python3.
Command python_command(const std::string& module);

/// Runs that module with these arguments, and returns its standard output. If it fails, throws InputError with
/// the last line of its errors. That is the whole message for the status 2; otherwise `doing` starts it.
std::string run_python(const std::string& module, const std::vector<std::string>& words,
                       const std::string& doing);

}  // namespace metrikos::os
