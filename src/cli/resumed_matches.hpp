// A search of which earlier runs may have done the first rows.
#pragma once

#include "cli/output.hpp"
#include "metrikos/strings/groups.hpp"

namespace metrikos::cli {

/// Passes each round's matches on to the output, and copies them to its checkpoint, if it has one. Every member
/// is collective.
class ResumedMatches {
 public:
  using Matches = std::vector<strings::Match>;

  /// `write` is collective. With `only_groups`, a match is kept only if it joins two groups of the `rows`.
  ResumedMatches(Output& output, std::function<void(const Matches&)> write, Index rows, bool only_groups);

  Index rows_before() const { return before_; }

  /// It ends a step, so it may throw Stopped.
  void write(const Matches& own, Index rows_done);
  void close();

 private:
  Output& output_;
  Checkpoint* checkpoint_;
  std::function<void(const Matches&)> write_;
  Checkpoint::Slot slot_{};
  Index before_ = 0;
  std::unique_ptr<strings::Groups> groups_;  ///< on rank 0
};

}  // namespace metrikos::cli
