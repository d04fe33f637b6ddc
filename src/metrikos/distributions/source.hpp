// Where a kernel finds its weights: in place, in any element type and at any strides.
#pragma once

#include "metrikos/core/element.hpp"

namespace metrikos::distributions {

struct Source {
  const void* data = nullptr;
  ElementType type = ElementType::f64;
  Index origin = 0;  ///< the place of the first element
  Index step = 1;    ///< from one element of a distribution to the next
  /// If this is set, the source is a table of `width` columns that is not stored: the product of the doubles in
  /// `data`, down its side, and these, along its top.
  const double* top = nullptr;
  Index width = 0;

  template <class Real>
  METRIKOS_FN bool is_stored_as() const {
    return type == element_type_of<Real> && top == nullptr;
  }

  /// No cell is zero, so that no underflow can make a divergence from the table infinite.
  static constexpr double least_cell = 0x1p-1000;

  METRIKOS_FN double cell(Index row, Index column) const {
    return greater(static_cast<const double*>(data)[row] * top[column], double{least_cell});
  }

  METRIKOS_FN double operator[](Index i) const {
    const Index at = origin + i * step;
    return top == nullptr ? load_element<double>(data, type, at) : cell(at / width, at % width);
  }

  METRIKOS_FN Source from(Index i) const { return {data, type, origin + i * step, step, top, width}; }
};

template <class T>
Source source_of(const T* data) {
  return {data, element_type_of<T>};
}

/// Elements of one distribution, from its index `first`. For entropy, q is p.
struct Stretch {
  Source p, q;
  Index size = 0, first = 0;

  METRIKOS_FN Stretch part(Index begin, Index count) const {
    return {p.from(begin), q.from(begin), lesser(count, size - begin), first + begin};
  }
};

}  // namespace metrikos::distributions
