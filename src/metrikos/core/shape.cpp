#include "metrikos/core/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/core/error.hpp"

namespace metrikos {

Index element_count(const Shape& shape) {
  Index count = 1;
  for (const Index extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count) || count < 0 || count > Index{1} << 50) {
      throw InputError(fmt::format("an array of {} elements is past the limit of 2^50", describe(shape)));
    }
  }
  return count;
}

std::string describe(const Shape& shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, " x "));
}

Shape unflatten(const Shape& shape, Index flat) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) index[axis] = flat % shape[axis];
  return index;
}

std::vector<Box> boxes_of(const Shape& shape, Range range) {
  std::vector<Box> boxes;
  while (range.size() > 0) {
    Box box{unflatten(shape, range.begin), Shape(shape.size(), 1)};
    Index size = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      box.count[axis] = lesser(shape[axis] - box.start[axis], range.size() / size);
      size *= box.count[axis];
      if (box.count[axis] < shape[axis] || size == range.size()) break;
    }
    range.begin += size;
    boxes.push_back(std::move(box));
  }
  return boxes;
}

std::vector<Box> boxes_within(const Box& box, Range range) {
  std::vector<Box> boxes = boxes_of(box.count, range);
  for (Box& part : boxes) {
    for (std::size_t d = 0; d < box.start.size(); ++d) part.start[d] += box.start[d];
  }
  return boxes;
}

std::size_t resolve_axis(const Shape& shape, Index axis) {
  const auto rank = static_cast<Index>(shape.size());
  if (axis < -rank || axis >= rank) {
    throw InputError(fmt::format("there is no axis {} in an array of shape {}", axis, describe(shape)));
  }
  return axis < 0 ? axis + rank : axis;
}

Shape without_axis(Shape shape, std::size_t axis) {
  shape.erase(shape.begin() + static_cast<Index>(axis));
  return shape;
}

}  // namespace metrikos
