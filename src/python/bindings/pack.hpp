// Takes an Array of any element and strides to the packed floats that the kernels read, and results back.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "python/bindings/array.hpp"

namespace metrikos::python {
namespace detail {

METRIKOS_FN float from_half(std::uint32_t half) {
  const std::uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
  const float magnitude = exponent == 0
                              ? static_cast<float>(fraction) * 0x1p-24F
                              : bit_cast<float>((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
  return half >> 15 != 0 ? -magnitude : magnitude;
}

/// Every thread of a launch takes the same branch, so one kernel serves all elements.
template <class Real>
METRIKOS_FN Real load(const void* data, Element element, Index at) {
  switch (element) {
    case Element::boolean: return static_cast<const std::uint8_t*>(data)[at] != 0 ? 1 : 0;
    case Element::i8: return static_cast<Real>(static_cast<const std::int8_t*>(data)[at]);
    case Element::i16: return static_cast<Real>(static_cast<const std::int16_t*>(data)[at]);
    case Element::i32: return static_cast<Real>(static_cast<const std::int32_t*>(data)[at]);
    case Element::i64: return static_cast<Real>(static_cast<const std::int64_t*>(data)[at]);
    case Element::u8: return static_cast<Real>(static_cast<const std::uint8_t*>(data)[at]);
    case Element::u16: return static_cast<Real>(static_cast<const std::uint16_t*>(data)[at]);
    case Element::u32: return static_cast<Real>(static_cast<const std::uint32_t*>(data)[at]);
    case Element::u64: return static_cast<Real>(static_cast<const std::uint64_t*>(data)[at]);
    case Element::f16: return from_half(static_cast<const std::uint16_t*>(data)[at]);
    case Element::bf16:
      return bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(data)[at]} << 16);
    case Element::f32: return static_cast<const float*>(data)[at];
    case Element::f64: break;
  }
  return static_cast<Real>(static_cast<const double*>(data)[at]);
}

constexpr int most_dimensions = 6;
constexpr Index most_gathered = Index{1} << 31;

/// Dimensions are listed from the innermost. Indices have 32 bits, since a GPU divides 64 bits slowly.
template <class Real>
struct Gather {
  Real* to;
  const void* from;
  Element element;
  int rank;
  std::uint32_t extents[most_dimensions];
  Index strides[most_dimensions];

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    auto rest = static_cast<std::uint32_t>(i);
    Index at = 0;
    METRIKOS_UNROLL
    for (int d = 0; d < most_dimensions; ++d) {
      if (d >= rank) break;
      const std::uint32_t outer = d + 1 == rank ? 0 : rest / extents[d];
      at += (rest - outer * extents[d]) * strides[d];
      rest = outer;
    }
    to[i] = load<Real>(from, element, at);
  }
};

/// A range of the first dimension.
inline Array rows_of(Array array, Range rows) {
  array.data = static_cast<char*>(array.data) + rows.begin * array.strides[0] * bytes_of(array.element);
  array.shape[0] = rows.size();
  return array;
}

/// Queues the copy of an array that the kernels can read. One that is too much for a launch is halved.
template <class Real>
void gather(const ExecutionSpace& space, const Array& array, Real* to) {
  const Array from = merged(array);
  const auto rank = static_cast<int>(from.shape.size());
  if (rank > most_dimensions || from.size() > most_gathered) {
    const Array front = rows_of(from, {0, from.shape[0] / 2});
    gather(space, front, to);
    return gather(space, rows_of(from, {front.shape[0], from.shape[0]}), to + front.size());
  }
  Gather<Real> body{to, from.data, from.element, rank, {}, {}};
  for (int d = 0; d < rank; ++d) {
    body.extents[d] = static_cast<std::uint32_t>(from.shape[rank - 1 - d]);
    body.strides[d] = from.strides[rank - 1 - d];
  }
  device::for_each(space, "metrikos::pack", from.size(), body);
}

/// A host array's twin on the device, with the same strides.
inline Array uploaded(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                      Array array) {
  const Range span = span_of(array);
  const Index bytes = bytes_of(array.element);
  const View<char> copy = workspace.upload(
      space, label, static_cast<const char*>(array.data) + span.begin * bytes, span.size() * bytes);
  array.data = copy.data() - span.begin * bytes;
  array.on_device = true;
  return array;
}

}  // namespace detail

/// The elements in row-major order, where the kernels can read them. Those that are already so are not copied.
template <class Real>
View<const Real> readable(const ExecutionSpace& space, Workspace& workspace, const std::string& name,
                          const Array& array) {
  const Index size = array.size();
  if (size == 0) return {};
  if (on_gpu && !array.on_device)
    return readable<Real>(space, workspace, name,
                          detail::uploaded(space, workspace, "uploaded " + name, array));
  if (array.element == element_of<Real> && array.is_packed())
    return View<const Real>(static_cast<const Real*>(array.data), size);
  const View<Real> copy = workspace.get<Real>("packed " + name, size);
  detail::gather(space, array, copy.data());
  return copy;
}

/// Has `fill(View<T>)` write a packed array of T: in place, unless that is out of the kernels' reach. It waits.
template <class T, class Fill>
void fill_array(const ExecutionSpace& space, Workspace& workspace, const Array& out, const Fill& fill) {
  T* const data = static_cast<T*>(out.data);
  if (on_gpu && !out.on_device) {
    const View<T> staged = workspace.get<T>("staged output", out.size());
    fill(staged);
    device::copy(space, HostView<T>(data, out.size()), staged);
  } else {
    fill(View<T>(data, out.size()));
  }
  space.fence();
}

}  // namespace metrikos::python
