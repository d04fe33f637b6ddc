#include "metrikos/os/python.hpp"

#include <sys/resource.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "metrikos/core/error.hpp"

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

std::string run_python(const std::string& module, const std::vector<std::string>& words,
                       const std::string& doing) {
  Command command = python_command(module);
  if (find_program(command[0]).empty())
    throw InputError(doing + " needs Python, but there is no " + command[0] +
                     "; METRIKOS_PYTHON chooses another");
  command.insert(command.end(), words.begin(), words.end());
  const TemporaryFolder folder;
  const int status = run(command, {"/dev/null", folder / "output", folder / "errors"});
  if (status == 0) return contents_of(folder / "output");
  if (status > 128) {
    rlimit limit = {};  // a library may crash where an allocation fails
    const bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    throw InputError(doing + " failed, since Python ended on a signal: " + strsignal(status - 128) +
                     (is_limited ? "; it may need more memory than `ulimit -v` allows" : ""));
  }
  std::string errors = contents_of(folder / "errors");
  errors.erase(errors.find_last_not_of(" \n") + 1);
  errors.erase(0, errors.find_last_of('\n') + 1);
  throw InputError(status == 2 ? errors : doing + " failed in Python: " + errors);
}

}  // namespace metrikos::os
