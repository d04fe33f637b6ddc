#include "metrikos/advise/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "metrikos/core/error.hpp"

namespace metrikos::advise {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "metrikos-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw InputError("cannot make a temporary folder; set TMPDIR to a place with room");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string find_program(const std::string& name) {
  const char* const path = std::getenv("PATH");
  std::istringstream folders(name.find('/') != std::string::npos || path == nullptr ? "." : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path file = fs::path(folder) / name;
    if (access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file)) return file;
  }
  return "";
}

void require_program(const std::string& name, const std::string& package) {
  if (find_program(name).empty())
    throw InputError(fmt::format("there is no {} on the PATH; install {}", name, package));
}

int run(Command command, const std::string& input, const std::string& output, const std::string& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!input.empty()) posix_spawn_file_actions_addopen(&actions, 0, input.c_str(), O_RDONLY, 0);
  if (!output.empty())
    posix_spawn_file_actions_addopen(&actions, 1, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (!errors.empty())
    posix_spawn_file_actions_addopen(&actions, 2, errors.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t k = 0; k < command.size(); ++k) argv[k] = command[k].data();
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw InputError(fmt::format("cannot start {}: {}", command[0], std::strerror(failure)));
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string output_of(const Command& command, const std::string& input) {
  const TemporaryFolder folder;
  std::ofstream(folder / "in") << input;
  if (run(command, folder / "in", folder / "out", folder / "errors") == 0) return contents_of(folder / "out");
  std::string said;
  std::getline(std::istringstream(contents_of(folder / "errors") + contents_of(folder / "out")) >> std::ws,
               said);
  throw InputError(fmt::format("{} failed: {}", command[0], said));
}

std::string contents_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

}  // namespace metrikos::advise
