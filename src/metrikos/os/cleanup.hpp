// Removing unfinished files when a signal ends the program.
#pragma once

#include <string>

namespace metrikos::os {

/// While it lives, a signal that would end the process first removes the path: a file, or a folder with what it
/// holds. Signals that the program ignores or handles are left alone.
///
/// A launcher kills the other ranks as soon as one has died, so every rank needs one of these, not only the
/// rank that made the file.
class RemovedOnSignal {
 public:
  enum class Folder { whole, if_empty };

  /// An empty path does nothing. Paths are removed in the reverse of the order in which they were given.
  explicit RemovedOnSignal(std::string path, Folder folder = Folder::whole);
  ~RemovedOnSignal();
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;

  /// It is safe in a signal handler.
  void remove() const;
  /// What a signal does, for a process that is about to end without unwinding.
  static void remove_all();

 private:
  std::string path_;
  Folder folder_;
};

}  // namespace metrikos::os
