// The folder that holds the suite's files.
#pragma once

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "metrikos/core/error.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/os/cleanup.hpp"

namespace metrikos::suites::of_io {

/// A new folder, which is removed with this object or by a signal. On a node's own disk, each node has one.
class Folder {
 public:
  /// Collective.
  explicit Folder(const std::string& parent) : path_(parent + "/metrikos-io-XXXXXX") {
    const auto refuse = [&](const std::string& why) {
      throw InputError("cannot make a folder in " + parent + ": " + why);
    };
    world().on_root([&] {
      if (mkdtemp(path_.data()) == nullptr) refuse(std::strerror(errno));
    });
    unfinished_.emplace(path_ = world().broadcast(path_));
    is_shared_ = world().all_max(access(path_.c_str(), W_OK) == 0 ? 0 : 1) == 0;
    try {
      world().together([&] {
        std::error_code failure;
        std::filesystem::create_directory(path_, failure);
        if (failure) refuse(failure.message());
      });
    } catch (const InputError&) {
      unfinished_->remove();
      throw;
    }
  }
  ~Folder() {
    if (unfinished_) unfinished_->remove();
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  const std::string& path() const { return path_; }
  /// Whether all ranks see the same one.
  bool is_shared() const { return is_shared_; }

 private:
  std::string path_;
  bool is_shared_;
  std::optional<os::RemovedOnSignal> unfinished_;
};

}  // namespace metrikos::suites::of_io
