// Running the profilers and binutils. No command goes through a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace metrikos::advise {

using Command = std::vector<std::string>;

/// Removed with what it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// The path of a program, looked up as a shell would; empty if there is none.
std::string find_program(const std::string& name);

/// Throws InputError, saying where to get it, unless the program is on the PATH.
void require_program(const std::string& name, const std::string& package);

/// Returns the status as a shell gives it. A stream with no file is this process's own.
int run(Command command, const std::string& input = "", const std::string& output = "",
        const std::string& errors = "");

/// Throws InputError with the command's own complaint if it fails.
std::string output_of(const Command& command, const std::string& input = "");

std::string contents_of(const std::string& file);

}  // namespace metrikos::advise
