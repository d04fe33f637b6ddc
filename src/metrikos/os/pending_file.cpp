#include "metrikos/os/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "metrikos/core/error.hpp"

namespace metrikos::os {
namespace {

namespace fs = std::filesystem;

/// Where a chain of symbolic links ends, whether or not there is a file. Linux follows at most 40.
fs::path behind_links(fs::path path) {
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

[[noreturn]] void refuse_to_replace(const std::string& path) {
  throw InputError(path + " exists; --force replaces it");
}

std::string temporary_for(const fs::path& target, PendingFile::Temporary kind) {
  if (kind == PendingFile::Temporary::lasting) return target.string() + ".partial";
  const auto number = static_cast<std::uint32_t>(kind == PendingFile::Temporary::named
                                                     ? std::hash<std::string>()(target.filename())
                                                     : std::random_device()());
  return fs::path(target).replace_filename(fmt::format(".metrikos-{:08x}.partial", number));
}

}  // namespace

PendingFile::PendingFile(std::string path, bool replace, const std::vector<std::string>& inputs, Temporary kind)
    : path_(std::move(path)),
      target_(behind_links(path_)),
      temporary_(temporary_for(target_, kind)),
      unfinished_(kind == Temporary::lasting ? "" : temporary_),
      replace_(replace) {
  std::error_code ignored;
  struct stat old = {};
  if (stat(path_.c_str(), &old) == 0) {
    for (const std::string& input : inputs) {
      if (fs::equivalent(input, path_, ignored))
        throw InputError(path_ + " is an input, which is never replaced");
    }
    if (!S_ISREG(old.st_mode)) throw InputError(path_ + " is not a regular file");
    mode_ = old.st_mode & 0777;
  } else if (errno != ENOENT) {
    fail();
  }
  if (!replace && fs::exists(fs::symlink_status(path_, ignored))) refuse_to_replace(path_);
  if (kind == Temporary::named) unlink(temporary_.c_str());
  const int if_exists = kind == Temporary::lasting ? O_NOFOLLOW : O_EXCL;
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | if_exists | O_CLOEXEC, mode_ ? 0600 : 0666);
  if (descriptor_ < 0) fail();
  // Only root can keep another's ownership. A group that cannot be kept must not pass its rights to ours.
  if (mode_ && fchown(descriptor_, old.st_uid, old.st_gid) != 0 && fchown(descriptor_, -1, old.st_gid) != 0)
    *mode_ &= ~static_cast<unsigned>(S_IRWXG);
}

PendingFile::~PendingFile() {
  close(descriptor_);
  if (!is_kept_) unlink(temporary_.c_str());
}

void PendingFile::fail() const {
  throw InputError(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

void PendingFile::require_space(double bytes) const {
  constexpr double block_bytes = 512;
  if (struct stat own = {}; fstat(descriptor_, &own) == 0)
    bytes -= block_bytes * static_cast<double>(own.st_blocks);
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
  if (mode_) fchmod(descriptor_, *mode_);  // a file system with no permissions may refuse
  // A network file system may report a full disk only when the file is closed.
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!replace_ && fs::exists(path_)) refuse_to_replace(path_);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
}

void replace_file(const std::string& path, std::string_view text) {
  PendingFile file(path, true);
  file.append(text);
  file.commit();
}

}  // namespace metrikos::os
