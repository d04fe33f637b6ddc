// Numbers in a file, read a part at a time.
#pragma once

#include <memory>
#include <variant>

#include "metrikos/core/precision.hpp"
#include "metrikos/core/shape.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

class Array {
 public:
  using Target = std::variant<float*, double*>;

  std::string name;  ///< for messages
  Shape shape;
  Precision precision = Precision::f64;  ///< f32 for floats of up to 32 bits
  Index chunk_rows = 1;                  ///< rows in one storage chunk, which is cheapest to read whole
  std::string remark;                    ///< something that the user should know

  virtual ~Array() = default;

  /// Stores the box's elements in row-major order.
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

/// `columns` is what the caller needs of a bare file: 1 for a list, 3 for points, 0 for any.
std::unique_ptr<Array> open_array(const InputSpec& spec, int columns);

/// Copies a box out of a row-major array in memory.
void copy_box(const double* data, const Shape& shape, const Box& box, Array::Target target);

}  // namespace metrikos::io
