// Numbers in a file, read a part at a time.
#pragma once

#include <memory>
#include <variant>

#include "metrikos/core/precision.hpp"
#include "metrikos/core/shape.hpp"
#include "metrikos/distributed/communicator.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

/// What the header of one file of a snapshot says of the whole.
struct Snapshot {
  Index files = 0;  ///< 0 if it does not say
  Index rows = 0;   ///< of this dataset, over all the files
};

class Array {
 public:
  using Target = std::variant<float*, double*>;

  std::string name;  ///< for messages
  Shape shape;
  Precision precision = Precision::f64;  ///< f32 for floats of up to 32 bits
  std::vector<std::string> notes;        ///< things that the user should know
  std::optional<Snapshot> snapshot;

  Shape chunk;          ///< the block that costs as much to read in part as whole; empty if there is none
  Index cached = 0;     ///< how many elements of the chunks last read stay in memory
  bool parsed = false;  ///< it is text: a rank parses whole rows, and keeps them

  virtual ~Array() = default;

  /// Collective. The second step of opening, for work that grows with the file and that the ranks share. The
  /// shape of a text table is known only after it.
  virtual void survey(const Communicator& /*ranks*/) {}

  /// Stores the box's elements in row-major order. Any rank can read any box.
  virtual void read(const Box& box, Target target) const = 0;

  /// A range of flat indices.
  template <class Real>
  void read_flat(Range range, Real* target) const {
    for (const Box& box : boxes_of(shape, range)) {
      read(box, target);
      target += element_count(box.count);
    }
  }
};

/// Collective. `columns` is what the caller needs of a bare file: 1 for a list, 3 for points, sky_columns, or 0
/// for any.
std::unique_ptr<Array> open_array(const InputSpec& spec, int columns, const Communicator& ranks);

/// Lists of one shape side by side, as a new last dimension.
std::unique_ptr<Array> side_by_side(std::string name, std::vector<std::unique_ptr<Array>> columns);

}  // namespace metrikos::io
