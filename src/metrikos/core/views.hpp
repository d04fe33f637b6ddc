// Takes the caller's Views, of any layout, to the packed row-major arrays that the compiled kernels use.
#pragma once

#include "metrikos/core/array.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/shape.hpp"
#include "metrikos/core/workspace.hpp"

namespace metrikos {

/// The arithmetic for these Views: float if all hold floats, and otherwise double.
template <class... V>
using RealOf =
    std::conditional_t<(std::is_same_v<typename V::non_const_value_type, float> && ...), float, double>;

template <class V>
constexpr int rank_of = static_cast<int>(V::traits::dimension::rank);

template <class V>
Shape shape_of(const V& view) {
  Shape shape(rank_of<V>);
  for (int d = 0; d < rank_of<V>; ++d) shape[d] = static_cast<Index>(view.extent(d));
  return shape;
}

namespace detail {

/// The elements of a View, by their row-major index.
template <class T, int rank>
struct Strided {
  T* data;
  Index extents[rank], strides[rank];

  METRIKOS_FN T& operator[](Index flat) const {
    Index offset = 0;
    for (int d = rank - 1; d > 0; flat /= extents[d--]) offset += flat % extents[d] * strides[d];
    return data[offset + flat * strides[0]];
  }

  bool is_packed() const {
    Index expected = 1;
    for (int d = rank - 1; d >= 0; expected *= extents[d--]) {
      if (extents[d] > 1 && strides[d] != expected) return false;
    }
    return true;
  }
};

template <class V>
auto strided(const V& view) {
  static_assert(Kokkos::is_view<V>::value && rank_of<V> >= 1, "Metrikos takes Views of rank 1 or more");
  static_assert(std::is_arithmetic_v<typename V::value_type> || is_element<typename V::non_const_value_type>,
                "the View must hold real numbers");
  static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, typename V::memory_space>::accessible,
                "the View must be in memory that metrikos::ExecutionSpace can read");
  Strided<typename V::value_type, rank_of<V>> elements{view.data(), {}, {}};
  for (int d = 0; d < rank_of<V>; ++d) {
    elements.extents[d] = static_cast<Index>(view.extent(d));
    elements.strides[d] = static_cast<Index>(view.stride(d));
  }
  return elements;
}

template <class To, class From>
struct Assign {
  To to;
  From from;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    to[i] = static_cast<std::remove_reference_t<decltype(to[i])>>(from[i]);
  }
};

}  // namespace detail

/// The elements of `view` in row-major order. A View that is already so, and holds Real, is not copied.
template <class Real, class V>
View<const Real> packed(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                        const V& view) {
  const auto elements = detail::strided(view);
  const auto size = static_cast<Index>(view.size());
  if constexpr (std::is_same_v<typename V::non_const_value_type, Real>) {
    if (elements.is_packed()) return View<const Real>(view.data(), size);
  }
  const View<Real> copy = workspace.get<Real>(label, size);
  simt::for_each(space, "metrikos::pack", size,
                 detail::Assign<Real*, std::decay_t<decltype(elements)>>{copy.data(), elements});
  return copy;
}

/// The View as the compiled kernels take it.
template <class V>
AnyArray array_in_place(const V& view) {
  using T = typename V::non_const_value_type;
  static_assert(is_element<T>, "the View must hold integers, or floats of up to 64 bits");
  const auto elements = detail::strided(view);
  return {const_cast<T*>(view.data()),
          element_type_of<T>,
          shape_of(view),
          {elements.strides, elements.strides + rank_of<V>}};
}

/// The same for any View. Only one of long doubles is copied.
template <class V>
AnyArray array_of(const ExecutionSpace& space, Workspace& workspace, const std::string& label, const V& view) {
  if constexpr (is_element<typename V::non_const_value_type>) {
    return array_in_place(view);
  } else {
    return packed_array(packed<double>(space, workspace, label, view).data(), shape_of(view));
  }
}

/// Has `fill(View<Real>)` write the elements of `view` in row-major order, in place if it can. It waits.
template <class Real, class V, class Fill>
void fill_packed(const ExecutionSpace& space, Workspace& workspace, const std::string& label, const V& view,
                 const Fill& fill) {
  static_assert(std::is_floating_point_v<typename V::value_type> && !std::is_const_v<typename V::value_type>,
                "an output View must hold float or double, and not be const");
  const auto elements = detail::strided(view);
  const auto size = static_cast<Index>(view.size());
  if constexpr (std::is_same_v<typename V::value_type, Real>) {
    if (elements.is_packed()) {
      fill(View<Real>(view.data(), size));
      return space.fence();
    }
  }
  const View<Real> copy = workspace.get<Real>(label, size);
  fill(copy);
  simt::for_each(space, "metrikos::unpack", size,
                 detail::Assign<std::decay_t<decltype(elements)>, const Real*>{elements, copy.data()});
  space.fence();
}

/// Throws InputError unless the View called `name` has this shape.
template <class V>
void require_shape(const V& view, const std::string& name, const Shape& wanted) {
  if (shape_of(view) != wanted)
    throw InputError(name + " is " + describe(shape_of(view)) + ", but must be " + describe(wanted));
}

}  // namespace metrikos
