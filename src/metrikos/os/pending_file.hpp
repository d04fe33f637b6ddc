// Output files that appear whole or not at all.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metrikos/os/cleanup.hpp"

namespace metrikos::os {

/// Reserves a hidden name beside `path`. Unless commit() is reached, the file there is removed, on a signal
/// too. A file that is replaced keeps its permissions. If `path` is a symbolic link, its target is written.
class PendingFile {
 public:
  enum class Temporary {
    unique,
    named,   ///< after `path`, so it replaces the one that a killed run left
    lasting  ///< PATH.partial, with what an earlier run wrote there. A signal leaves it
  };

  /// Throws InputError if `path` is one of `inputs`, exists without `replace`, or cannot be written.
  PendingFile(std::string path, bool replace, const std::vector<std::string>& inputs = {},
              Temporary kind = Temporary::unique);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::string& temporary() const { return temporary_; }

  /// Throws InputError when the disk has less than this free.
  void require_space(double bytes) const;

  void append(std::string_view text);
  void commit();
  /// The destructor then leaves the temporary file.
  void keep() { is_kept_ = true; }

 private:
  [[noreturn]] void fail() const;

  std::string path_, target_, temporary_;
  RemovedOnSignal unfinished_;
  bool replace_, is_kept_ = false;
  std::optional<unsigned> mode_;  ///< of the file that is replaced
  int descriptor_ = -1;
};

/// Replaces a file atomically.
void replace_file(const std::string& path, std::string_view text);

}  // namespace metrikos::os
