#include <csignal>
#include <cstdio>

#include "cli/commands.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/distributed/world.hpp"

int main(int argc, char** argv) {
  using namespace metrikos;
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::signal(SIGXFSZ, SIG_IGN);  // a write past a file-size limit then fails like one to a full disk
  std::optional<distributed::Session> session;
  int status = 2;
  try {
    for (const char* command : {"study", "compare", "report"}) {
      if (!words.empty() && words[0] == command) cli::run_in_python(words);
    }
    if (words.empty() || words[0] != "advise") session.emplace();
    const int done = cli::dispatch(words);
    world().together([] {
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw InputError("cannot write to standard output");
    });
    status = done;
  } catch (const std::exception& error) {
    distributed::report_failure(explain(error), status);
  }
  stop_runtime();
  return status;
}
