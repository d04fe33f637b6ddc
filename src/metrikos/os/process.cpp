#include "metrikos/os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include "metrikos/core/error.hpp"

namespace metrikos::os {

namespace fs = std::filesystem;

namespace {

/// Valid while `words` is.
std::vector<char*> as_argv(Command& words) {
  std::vector<char*> argv(words.size() + 1, nullptr);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  return argv;
}

std::string new_folder() {
  std::string name = fs::temp_directory_path() / "metrikos-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw InputError("cannot make a temporary folder; set TMPDIR to a place with room");
  return name;
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path_(new_folder()), unfinished_(path_) {}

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

Process::Process(Command command, const ProcessOptions& options) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int stream, const std::string& file, int flags) {
    if (!file.empty()) posix_spawn_file_actions_addopen(&actions, stream, file.c_str(), flags, 0600);
  };
  redirect(STDIN_FILENO, options.input, O_RDONLY);
  redirect(STDOUT_FILENO, options.output, O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDERR_FILENO, options.errors, O_WRONLY | O_CREAT | O_TRUNC);
  if (options.input_descriptor >= 0)
    posix_spawn_file_actions_adddup2(&actions, options.input_descriptor, STDIN_FILENO);

  // posix_spawn cannot set the child's CPUs, but the child inherits this thread's.
  cpu_set_t own, wanted;
  CPU_ZERO(&wanted);
  for (const int cpu : options.cpus) CPU_SET(cpu, &wanted);
  const bool moved = !options.cpus.empty() && sched_getaffinity(0, sizeof own, &own) == 0 &&
                     sched_setaffinity(0, sizeof wanted, &wanted) == 0;
  // Unlike fork, it does not make this process's memory copy-on-write, which would slow the kernels.
  const int failure =
      posix_spawnp(&id_, command[0].c_str(), &actions, nullptr, as_argv(command).data(), environ);
  if (moved) sched_setaffinity(0, sizeof own, &own);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw InputError(fmt::format("cannot start {}: {}", command[0], std::strerror(failure)));
}

Process::~Process() {
  if (id_ > 0) wait();
}

int Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run(Command command, const ProcessOptions& options) { return Process(std::move(command), options).wait(); }

void exec(Command command) { execvp(command[0].c_str(), as_argv(command).data()); }

std::string own_executable() { return fs::read_symlink("/proc/self/exe"); }

std::string output_of(const Command& command, const std::string& input) {
  const TemporaryFolder folder;
  std::ofstream(folder / "in") << input;
  if (run(command, {folder / "in", folder / "out", folder / "errors"}) == 0) return contents_of(folder / "out");
  std::string errors;
  std::getline(std::istringstream(contents_of(folder / "errors") + contents_of(folder / "out")) >> std::ws,
               errors);
  throw InputError(fmt::format("{} failed: {}", command[0], errors));
}

std::string contents_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

}  // namespace metrikos::os
