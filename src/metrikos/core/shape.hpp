#pragma once

#include <string>
#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos {

/// The extents of a row-major array.
using Shape = std::vector<Index>;

/// Throws InputError past 2^50 elements, the most whose indices the kernels can report.
Index element_count(const Shape& shape);

/// "3 x 4", or "scalar".
std::string describe(const Shape& shape);

/// A flat index as an index along each dimension.
Shape unflatten(const Shape& shape, Index flat);

/// A rectangular part of an array.
struct Box {
  Shape start, count;
};

/// The few boxes that hold a range of flat indices, in order.
std::vector<Box> boxes_of(const Shape& shape, Range range);

/// The same for a flat range of the elements of a box.
std::vector<Box> boxes_within(const Box& box, Range range);

inline Box whole_box(const Shape& shape) { return {Shape(shape.size()), shape}; }

/// An array seen as outer x length x inner, with one slice along the middle for each outer and inner index.
struct AxisShape {
  Index outer = 1, length = 0, inner = 1;
  METRIKOS_FN Index slices() const { return outer * inner; }
};

/// An axis counted from 0; a negative one counts from the last. Throws InputError when there is no such axis.
std::size_t resolve_axis(const Shape& shape, Index axis);

Shape without_axis(Shape shape, std::size_t axis);

}  // namespace metrikos
