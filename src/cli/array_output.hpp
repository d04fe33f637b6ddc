// A `value` that is an array of any shape, written a part at a time.
#pragma once

#include "cli/output.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {

/// T is float or double.
template <class T>
class ArrayOutput {
 public:
  /// CSV cells for a matrix's first column and its header.
  struct Labels {
    std::vector<std::string> rows, columns;
    bool of_pairs = false;  ///< each row is i, j and a value, and is written whole
  };

  ArrayOutput(Output& output, Shape shape, Labels labels = {});

  /// Each rank gives a flat range, perhaps empty. The ranges of one call follow each other in order of rank.
  void write(Range range, const T* values);

 private:
  std::string heading() const;
  /// How many trailing dimensions have the index 0 at this flat index: the brackets that JSON opens there.
  std::size_t depth_at(Index flat) const;
  std::string as_json(Range range, const T* values) const;
  std::string as_text(Range range, const T* values) const;

  Output& output_;
  Shape shape_;
  Labels labels_;
  Index size_;
};

}  // namespace metrikos::cli
