// An array of which earlier runs may have computed the start.
#pragma once

#include "cli/array_output.hpp"
#include "cli/lasting_array.hpp"

namespace metrikos::cli {

/// Without a checkpoint it is an ArrayOutput. With one, a matrix in HDF5 is its own record of progress, and
/// other values are copied to the checkpoint. Every member is collective. T is float or double.
template <class T>
class ResumedArray {
 public:
  ResumedArray(Output& output, const Shape& shape, typename ArrayOutput<T>::Labels labels);

  /// How many values earlier runs have given. It is the end of a range that they wrote.
  Index values_before() const { return before_; }

  /// As ArrayOutput::write(). It ends a step, so it may throw Stopped.
  void write(Range range, const T* values);
  void close();

 private:
  Output& output_;
  Checkpoint* checkpoint_;
  std::optional<LastingArray> lasting_;
  Checkpoint::Slot slot_{};
  Index before_ = 0, kept_ = 0;
  std::optional<ArrayOutput<T>> array_;
};

}  // namespace metrikos::cli
