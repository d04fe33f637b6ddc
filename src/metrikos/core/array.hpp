// An array of any element type and strides, without Kokkos.
#pragma once

#include <algorithm>

#include "metrikos/core/element.hpp"
#include "metrikos/core/precision.hpp"
#include "metrikos/core/shape.hpp"

namespace metrikos {

/// Elements that someone else owns.
struct AnyArray {
  void* data = nullptr;
  ElementType element = ElementType::f64;
  Shape shape;
  Shape strides;           ///< in elements; they may be zero or negative
  bool on_device = false;  ///< in the kernels' GPU's memory, and not the host's

  Index size() const { return element_count(shape); }

  /// Whether the elements follow each other in row-major order.
  bool is_packed() const {
    Index expected = 1;
    for (std::size_t d = shape.size(); d-- > 0; expected *= shape[d]) {
      if (shape[d] > 1 && strides[d] != expected) return size() == 0;
    }
    return true;
  }
};

inline Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t d = shape.size(); d-- > 1;) strides[d - 1] = strides[d] * shape[d];
  return strides;
}

/// Elements in row-major order.
template <class T>
AnyArray packed_array(const T* data, const Shape& shape) {
  return {const_cast<T*>(data), element_type_of<T>, shape, row_major_strides(shape)};
}

/// f32 if both hold floats of at most 32 bits.
inline Precision precision_for(const AnyArray& a, const AnyArray& b) {
  return is_single_type(a.element) && is_single_type(b.element) ? Precision::f32 : Precision::f64;
}

inline bool is_same_array(const AnyArray& a, const AnyArray& b) {
  return a.data == b.data && a.element == b.element && a.shape == b.shape && a.strides == b.strides;
}

/// The array with its dimensions in the opposite order.
inline AnyArray transposed(AnyArray array) {
  std::reverse(array.shape.begin(), array.shape.end());
  std::reverse(array.strides.begin(), array.strides.end());
  return array;
}

/// A range of the first dimension.
inline AnyArray rows_of(AnyArray array, Range rows) {
  array.data = static_cast<char*>(array.data) + rows.begin * array.strides[0] * bytes_of(array.element);
  array.shape[0] = rows.size();
  return array;
}

/// The array repeated to fill `shape`, by NumPy's rules, which the shapes must meet.
inline AnyArray broadcast(AnyArray array, const Shape& shape) {
  array.strides.insert(array.strides.begin(), shape.size() - array.shape.size(), 0);
  array.shape.insert(array.shape.begin(), shape.size() - array.shape.size(), 1);
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (array.shape[d] == 1) array.strides[d] = 0;
  }
  array.shape = shape;
  return array;
}

/// The same elements in the same order, in as few dimensions as their strides allow.
inline AnyArray merged(const AnyArray& array) {
  AnyArray result{array.data, array.element, {}, {}, array.on_device};
  for (std::size_t d = 0; d < array.shape.size(); ++d) {
    if (array.shape[d] == 1) continue;
    if (!result.shape.empty() && result.strides.back() == array.strides[d] * array.shape[d]) {
      result.shape.back() *= array.shape[d];
      result.strides.back() = array.strides[d];
    } else {
      result.shape.push_back(array.shape[d]);
      result.strides.push_back(array.strides[d]);
    }
  }
  return result;
}

/// The offsets from `data` between which the elements of a non-empty array lie.
inline Range span_of(const AnyArray& array) {
  Range span{0, 1};
  for (std::size_t d = 0; d < array.shape.size(); ++d)
    (array.strides[d] < 0 ? span.begin : span.end) += (array.shape[d] - 1) * array.strides[d];
  return span;
}

}  // namespace metrikos
