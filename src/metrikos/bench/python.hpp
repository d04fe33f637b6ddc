// The Python side of this installation: peers, studies, reports.
#pragma once

#include <string>
#include <vector>

namespace metrikos::bench {

/// The command that runs a module of the `metrikos` package that lies beside this program. The interpreter is
/// METRIKOS_PYTHON, or the one that the package was built for, or python3.
std::vector<std::string> python_command(const std::string& module);

std::string own_executable();

/// For exec and spawn; valid while `words` is.
std::vector<char*> as_argv(std::vector<std::string>& words);

}  // namespace metrikos::bench
