#include "metrikos/bench/python.hpp"

#include <cstdlib>
#include <filesystem>

#include "metrikos/bench/build.hpp"

namespace metrikos::bench {

namespace fs = std::filesystem;

std::string own_executable() { return fs::read_symlink("/proc/self/exe"); }

std::vector<std::string> python_command(const std::string& module) {
  const char* const chosen = std::getenv("METRIKOS_PYTHON");
  std::error_code ignored;
  const std::string interpreter = chosen != nullptr                    ? chosen
                                  : fs::exists(build::python, ignored) ? build::python
                                                                       : "python3";
  const fs::path prefix = fs::path(own_executable()).parent_path().parent_path();
  fs::path packages = prefix.parent_path();  // in a wheel the program is metrikos/bin/metrikos
  for (const fs::path& place : {prefix / "python", prefix / "share/metrikos/python"}) {
    if (fs::exists(place / "metrikos", ignored)) packages = place;
  }
  // The path goes first so that a folder named metrikos in the working directory cannot shadow the package.
  return {interpreter, "-c",
          "import runpy, sys; sys.path[0] = sys.argv.pop(1); runpy.run_module('" + module +
              "', run_name='__main__')",
          packages};
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1, nullptr);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  return argv;
}

}  // namespace metrikos::bench
