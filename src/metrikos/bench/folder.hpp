#pragma once

#include <optional>

#include "metrikos/io/formats/json.hpp"
#include "metrikos/os/cleanup.hpp"

namespace metrikos::bench {

/// The folder of one run. Every call is collective, and only rank 0 writes.
class ResultFolder {
 public:
  /// Creates `path`, which must not exist; when it is empty, a new folder under results/.
  explicit ResultFolder(const std::string& path);
  /// Removes the scratch folder, and the result folder too if nothing was saved. A signal does the same.
  ~ResultFolder();
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string scratch() const { return path_ + "/scratch"; }

  /// Replaces each of the three files atomically.
  void save(const io::Json& results) const;

 private:
  std::string path_;
  std::optional<os::RemovedOnSignal> unsaved_, scratch_;
};

}  // namespace metrikos::bench
