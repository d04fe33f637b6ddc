#include "metrikos/bench/python.hpp"

#include <unistd.h>

#include <cstdlib>

#include "cli/commands.hpp"

namespace metrikos::cli {

void run_in_python(const std::vector<std::string>& words) {
  std::vector<std::string> command = bench::python_command("metrikos.tools");
  command.insert(command.end(), words.begin(), words.end());
  setenv("METRIKOS_BINARY", bench::own_executable().c_str(), 1);
  execvp(command[0].c_str(), bench::as_argv(command).data());
  throw InputError(words[0] + " needs Python, but " + command[0] +
                   " did not start; METRIKOS_PYTHON chooses another");
}

}  // namespace metrikos::cli
