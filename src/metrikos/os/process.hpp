// Starting other programs: Python and the profilers. No command goes through a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "metrikos/os/cleanup.hpp"

namespace metrikos::os {

using Command = std::vector<std::string>;

/// A new folder, which is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  RemovedOnSignal unfinished_;
};

/// The path of a program, looked up as a shell would; empty if there is none.
std::string find_program(const std::string& name);

/// Throws InputError, saying where to get it, unless the program is on the PATH.
void require_program(const std::string& name, const std::string& package);

/// Whatever is left empty is inherited.
struct ProcessOptions {
  std::string input = {}, output = {}, errors = {};  ///< files for the standard streams
  int input_descriptor = -1;                         ///< in place of `input`
  std::vector<int> cpus = {};                        ///< those that it may run on
};

/// A program that runs beside this one.
class Process {
 public:
  /// Throws InputError if the program cannot be started.
  Process(Command command, const ProcessOptions& options);
  /// Waits for the program to end.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Returns the exit status, or 128 plus the signal that ended it. Call it at most once.
  int wait();

 private:
  int id_ = 0;
};

/// Starts the program and returns Process::wait().
int run(Command command, const ProcessOptions& options = {});

/// Replaces this process by the program. It returns only if that cannot be started.
void exec(Command command);

std::string own_executable();

/// Throws InputError with the first line of the command's errors if it fails.
std::string output_of(const Command& command, const std::string& input = "");

std::string contents_of(const std::string& file);

}  // namespace metrikos::os
