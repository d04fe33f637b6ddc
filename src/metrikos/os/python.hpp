// The Python side of this installation: peers, studies, reports.
#pragma once

#include "metrikos/os/process.hpp"

namespace metrikos::os {

/// The command that runs a module of the `metrikos` package that lies beside this program. The interpreter is
/// METRIKOS_PYTHON, or the one that the package was built for, or python3.
Command python_command(const std::string& module);

}  // namespace metrikos::os
