// An array as DLPack describes it, without nanobind or Kokkos.
#pragma once

#include "metrikos/core/precision.hpp"
#include "metrikos/core/shape.hpp"

namespace metrikos::python {

enum class Element { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64 };

template <class Real>
constexpr Element element_of = precision_of<Real> == Precision::f32 ? Element::f32 : Element::f64;

constexpr Index bytes_of(Element element) {
  switch (element) {
    case Element::boolean:
    case Element::i8:
    case Element::u8: return 1;
    case Element::i16:
    case Element::u16:
    case Element::f16:
    case Element::bf16: return 2;
    case Element::i32:
    case Element::u32:
    case Element::f32: return 4;
    case Element::i64:
    case Element::u64:
    case Element::f64: break;
  }
  return 8;
}

/// Elements that someone else owns.
struct Array {
  void* data = nullptr;
  Element element = Element::f64;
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

/// Packed elements in host memory.
template <class Real>
Array host_array(const Real* data, const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t d = shape.size(); d-- > 1;) strides[d - 1] = strides[d] * shape[d];
  return {const_cast<Real*>(data), element_of<Real>, shape, strides};
}

/// The array repeated to fill `shape`, by NumPy's rules, which the shapes must meet.
inline Array broadcast(Array array, const Shape& shape) {
  array.strides.insert(array.strides.begin(), shape.size() - array.shape.size(), 0);
  array.shape.insert(array.shape.begin(), shape.size() - array.shape.size(), 1);
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (array.shape[d] == 1) array.strides[d] = 0;
  }
  array.shape = shape;
  return array;
}

/// The same elements in the same order, in as few dimensions as their strides allow.
inline Array merged(const Array& array) {
  Array result{array.data, array.element, {}, {}, array.on_device};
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
inline Range span_of(const Array& array) {
  Range span{0, 1};
  for (std::size_t d = 0; d < array.shape.size(); ++d)
    (array.strides[d] < 0 ? span.begin : span.end) += (array.shape[d] - 1) * array.strides[d];
  return span;
}

}  // namespace metrikos::python
