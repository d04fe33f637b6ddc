// Where a kernel finds its weights: in place, in any element type and at any stride.
#pragma once

#include "metrikos/core/element.hpp"

namespace metrikos::distributions {

struct Source {
  const void* data = nullptr;
  ElementType type = ElementType::f64;
  Index origin = 0;  ///< the offset of the first element
  Index step = 1;    ///< from one element of a distribution to the next

  template <class Real>
  METRIKOS_FN bool is_stored_as() const {
    return type == element_type_of<Real>;
  }

  METRIKOS_FN double operator[](Index i) const { return load_element<double>(data, type, origin + i * step); }

  METRIKOS_FN Source from(Index i) const { return {data, type, origin + i * step, step}; }
};

template <class T>
Source source_of(const T* data) {
  return {data, element_type_of<T>};
}

/// The table that two variables would have if they were independent. It is never stored.
struct ProductOfMarginals {
  const double *rows = nullptr, *columns = nullptr;
  Index width = 0;

  /// No cell is zero, so that no underflow can make a divergence from the table infinite.
  static constexpr double least_cell = 0x1p-1000;

  METRIKOS_FN double cell(Index row, Index column) const {
    return greater(rows[row] * columns[column], double{least_cell});
  }
};

/// Elements of one distribution, from its index `first`. For entropy, q is p.
struct Segment {
  Source p, q;
  Index size = 0, first = 0;
  ProductOfMarginals product = {};  ///< for mutual information, in place of q

  METRIKOS_FN bool has_product() const { return product.rows != nullptr; }

  /// Whether both inputs are contiguous Reals.
  template <class Real>
  METRIKOS_FN bool is_plain() const {
    return p.is_stored_as<Real>() && q.is_stored_as<Real>() && p.step == 1 && q.step == 1 && !has_product();
  }

  METRIKOS_FN double q_at(Index i) const {
    return has_product() ? product.cell((first + i) / product.width, (first + i) % product.width) : q[i];
  }

  METRIKOS_FN Segment part(Index begin, Index count) const {
    return {p.from(begin), q.from(begin), lesser(count, size - begin), first + begin, product};
  }
};

}  // namespace metrikos::distributions
