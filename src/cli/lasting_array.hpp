// An HDF5 output whose unfinished file outlives a run, so that a checkpoint need not copy its values.
#pragma once

#include "cli/output.hpp"

namespace metrikos::cli {

/// The checkpoint has a checksum for each range of values, and the file's own structure as it was at the start.
/// So nothing in the file is trusted, and it need never be synced: what a crash has lost is computed again.
/// Every member is collective.
class LastingArray {
 public:
  /// Before the output is opened. It checks what earlier runs wrote.
  LastingArray(Output& output, Index value_bytes, Index values);

  Index values_before() const { return before_; }

  /// After the output's `value` has been created.
  void settle();

  /// The checkpoint's record of a round, which each rank has written its `range` of.
  std::string record_of(Range range, std::string_view bytes);

 private:
  struct Piece {
    Range range;
    std::uint64_t hash;
  };

  /// The file's bytes before and after the values. A killed process may leave those half changed.
  struct Frame {
    std::string head, tail;
  };

  std::vector<Piece> replay();
  Index intact_values(const std::vector<Piece>& pieces) const;

  Output& output_;
  Index value_bytes_, values_, before_ = 0;
  Frame frame_;             ///< on rank 0
  bool has_frame_ = false;  ///< whether the checkpoint has that
};

}  // namespace metrikos::cli
