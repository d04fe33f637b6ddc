#include "metrikos/os/python.hpp"

#include <cstdlib>

#include "cli/commands.hpp"
#include "metrikos/distributed/placement.hpp"

namespace metrikos::cli {

void run_in_python(const std::vector<std::string>& words) {
  std::vector<std::string> command = os::python_command("metrikos.tools");
  command.insert(command.end(), words.begin(), words.end());
  setenv("METRIKOS_BINARY", os::own_executable().c_str(), 1);
  distributed::unbind_thread();
  os::exec(command);
  throw InputError(words[0] + " needs Python, but " + command[0] +
                   " did not start; METRIKOS_PYTHON chooses another");
}

}  // namespace metrikos::cli
