#include "metrikos/os/python.hpp"

#include <cstdlib>
#include <filesystem>

namespace metrikos::os {

namespace fs = std::filesystem;

/// The interpreter that CMake found. CMake writes the definition.
extern const char* const build_python;

Command python_command(const std::string& module) {
  const char* const chosen = std::getenv("METRIKOS_PYTHON");
  std::error_code ignored;
  const std::string interpreter = chosen != nullptr                   ? chosen
                                  : fs::exists(build_python, ignored) ? build_python
                                                                      : "python3";
  const fs::path prefix = fs::path(own_executable()).parent_path().parent_path();
  fs::path packages = prefix.parent_path();  // in a wheel the program is metrikos/bin/metrikos
  for (const fs::path& place : {prefix / "python", prefix / "share/metrikos/python"}) {
    if (fs::exists(place / "metrikos", ignored)) packages = place;
  }
  // The path goes first so that a folder named metrikos in the working directory cannot shadow the package.
  // An uncaught exception exits with 2, since the commands use Python's usual 1 for a failed check.
  return {interpreter, "-c",
          "import os, runpy, sys; sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), os._exit(2)); "
          "sys.path[0] = sys.argv.pop(1); runpy.run_module('" +
              module + "', run_name='__main__')",
          packages};
}

}  // namespace metrikos::os
