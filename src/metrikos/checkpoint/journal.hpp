// The file of a checkpoint.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos::checkpoint {

/// A head, and then records with checksums: the job's identity, results, which accumulate, and states, of which
/// the last one counts. The head says where the saved records end, so what a killed process appended is
/// ignored.
///
/// A save appends the state, syncs, and then overwrites the head, which is within one sector. So a result is
/// written once. When old states fill half of the file, a new file is synced and renamed over it.
///
/// Any thread may call any member. A failure is an InputError, and leaves the last save whole.
class Journal {
 public:
  /// Opens, locks and verifies the file. If there is none, it makes one with this identity.
  Journal(std::string path, const std::string& identity);
  ~Journal();

  /// As it is stored.
  const std::string& identity() const { return identity_; }
  /// The parts of the state, as they are now.
  std::vector<std::string> states() const;

  /// Replaces part `slot` of the state, drops the later parts, and adds a record of any `results`. A save has
  /// all of that or none.
  void keep(std::size_t slot, std::string state, std::string_view results);
  /// The bytes of results since the last save.
  Index unsaved_bytes() const;
  /// Does nothing if nothing was kept since the last one.
  void save();

  Index results() const;
  std::string result(Index k) const;

  /// Later saves do nothing.
  void remove();

 private:
  class File;

  void load();
  void rewrite();

  std::string path_, target_, temporary_, identity_;
  mutable std::mutex mutex_;
  std::mutex saving_;  ///< held through a save, most of which leaves `mutex_` free
  std::unique_ptr<File> file_;
  std::vector<std::string> states_;
  std::vector<Index> results_;  ///< the offsets of their records
  Index end_ = 0, state_bytes_ = 0, unsaved_bytes_ = 0;
  bool has_changed_ = false, is_removed_ = false;
};

/// Waits until the disk has a file's contents or a folder's names. Returns false, with errno set, if it fails.
bool sync_path(const std::string& path);

}  // namespace metrikos::checkpoint
