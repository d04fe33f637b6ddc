#include "metrikos/io/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "metrikos/core/error.hpp"

namespace metrikos::io {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished = nullptr;

extern "C" void remove_unfinished(int signal) {
  if (const char* const path = unfinished; path != nullptr) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

[[noreturn]] void refuse_to_replace(const std::string& path) {
  throw InputError(path + " exists; --force replaces it");
}

}  // namespace

PendingFile::PendingFile(std::string path, bool replace, const std::vector<std::string>& inputs)
    : path_(std::move(path)), replace_(replace) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, path_, ignored))
      throw InputError(path_ + " is an input, which is never replaced");
  }
  if (fs::exists(path_, ignored) && !fs::is_regular_file(path_))
    throw InputError(path_ + " is not a regular file");
  if (!replace && fs::exists(fs::symlink_status(path_, ignored))) refuse_to_replace(path_);
  temporary_ =
      fs::path(path_).replace_filename(fmt::format(".metrikos-{:08x}.partial", std::random_device()()));
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
  unfinished = temporary_.c_str();
  for (const int signal : {SIGTERM, SIGINT}) {
    if (const auto before = std::signal(signal, remove_unfinished); before != SIG_DFL)
      std::signal(signal, before);
  }
}

PendingFile::~PendingFile() {
  unfinished = nullptr;
  close(descriptor_);
  unlink(temporary_.c_str());
}

void PendingFile::fail() const {
  throw InputError(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

void PendingFile::require_space(double bytes) const {
  if (const auto free = static_cast<double>(fs::space(temporary_).available); bytes > free) {
    throw InputError(
        fmt::format("{} needs {:.3g} GB, but its disk has {:.3g} GB free", path_, bytes / 1e9, free / 1e9));
  }
}

void PendingFile::append(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written < 0) fail();
    text.remove_prefix(written);
  }
}

void PendingFile::commit() {
  // A network file system may report a full disk only when the file is closed.
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!replace_ && fs::exists(path_)) refuse_to_replace(path_);
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
}

void replace_file(const std::string& path, std::string_view text) {
  PendingFile file(path, true);
  file.append(text);
  file.commit();
}

}  // namespace metrikos::io
