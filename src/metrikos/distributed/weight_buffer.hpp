// Stages one input of a stream in the kernels' memory, a part at a time.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/distributed/array_reader.hpp"
#include "metrikos/distributions/inputs.hpp"
#include "metrikos/distributions/passes/source.hpp"

namespace metrikos::distributed {

/// What it returns is valid until its next read. Boxes are in the broadcast shape of the inputs.
class WeightBuffer {
 public:
  /// The time spent reading is added to `seconds`.
  WeightBuffer(const ExecutionSpace& space, const ArrayReader& array, Precision precision, double& seconds)
      : space_(space), array_(&array), precision_(precision), seconds_(&seconds) {}

  const ArrayReader& array() const { return *array_; }
  Precision precision() const { return precision_; }
  bool is_rearranged() const { return rearranged_ != nullptr; }

  /// Announces the next reads, so that no chunk of a file is decompressed more than once.
  void expect(const Shape& shape, const ReadingOrder& order);

  /// A flat range of a box that has an extent of 1 wherever this input is broadcast.
  distributions::Source read_flat(const Box& box, Range range);

  /// A sparse input stays sparse unless it is broadcast.
  distributions::Operand read(const Box& box);

 private:
  /// Maps a box of the broadcast shape to this input.
  Box input_box(const Box& box) const;
  AnyArray read_boxes(const std::vector<Box>& boxes, const Shape& shape);

  ExecutionSpace space_;
  const ArrayReader* array_;
  Precision precision_;
  double* seconds_;
  std::unique_ptr<ArrayReader> rearranged_;  ///< null unless expect() has made a copy
  Staged<double> buffer_;                    ///< of either precision
  Workspace sparse_arrays_;
};

}  // namespace metrikos::distributed
