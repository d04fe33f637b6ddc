// Numbers in a file, read a part at a time.
#pragma once

#include <memory>

#include "metrikos/distributed/array_reader.hpp"
#include "metrikos/distributed/communicator.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

/// What the header of one file of a snapshot says of the whole.
struct Snapshot {
  Index files = 0;  ///< 0 if it does not say
  Index rows = 0;   ///< of this dataset, over all the files
};

class Array : public ArrayReader {
 public:
  std::vector<std::string> notes;  ///< things that the user should know
  std::optional<Snapshot> snapshot;
  std::vector<std::string> headings;  ///< of the last axis, if it is made of a table's columns
  /// As the file spells them: one for all columns, or one for each. Any may be empty, and so may the list.
  std::vector<std::string> units;
  std::string sky_frame;               ///< the reference system of RA and Dec, if the file states one
  std::shared_ptr<const RowSet> kept;  ///< which of the file's rows it has, under a `where`

  Shape chunk;       ///< the block that costs as much to read in part as whole; empty if there is none
  Index cached = 0;  ///< how many elements of the chunks last read stay in memory

  /// Collective. The second step of opening, for work that grows with the file and that the ranks share. The
  /// shape of a text table is known only after it.
  virtual void survey(const Communicator& /*ranks*/) {}

  /// Shares are aligned to chunks if that leaves each rank at least 8 aligned blocks.
  Range share(const Ranks& ranks, Index granule) const override;

  Index chunk_rows() const override { return chunk.empty() ? 1 : lesser(chunk[0], shape[0]); }

  /// Null if reading in this order takes each chunk from the file about once. Otherwise this reads the chunks
  /// now, once each, and stores the boxes in a temporary file that has no name. The result refers to this
  /// array.
  std::unique_ptr<ArrayReader> rearranged(const ReadingOrder& order, Precision wanted) const override;
};

/// Collective. `columns` is what the caller needs of a bare file: 1 for a list, 3 for points, sky_columns,
/// redshift_columns, or 0 for any.
std::unique_ptr<Array> open_array(const InputSpec& spec, int columns, const Communicator& ranks);

/// Stacks arrays of one shape along a new last dimension.
std::unique_ptr<Array> stack_columns(std::string name, std::vector<std::unique_ptr<Array>> columns);

}  // namespace metrikos::io
