// Allocating Views, and moving data between the host and the kernels.
#pragma once

#include <string>
#include <vector>

#include "metrikos/core/huge_pages.hpp"
#include "metrikos/core/launch.hpp"

namespace metrikos {

namespace detail {

template <class T, class Space>
Kokkos::View<T*, Space> allocate_in(const std::string& label, Index size) {
  Kokkos::View<T*, Space> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "metrikos::" + label), size);
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) advise_huge_pages(view.data(), size * sizeof(T));
  return view;
}

}  // namespace detail

/// The View is not initialised, so each page is placed near the thread that first writes it.
template <class T, class Space = MemorySpace>
Kokkos::View<T*, Space> allocate(const std::string& label, Index size) {
  return simt::backend::adopt(detail::allocate_in<T, Space>(label, size));
}

/// Host data where kernels can read it: the same memory on a CPU, which must outlive the View; a copy on a GPU.
template <class T>
View<const T> to_device(const ExecutionSpace& space, const std::string& label, const T* data, Index size) {
  if constexpr (on_gpu) {
    const View<T> copy = allocate<T>(label, size);
    simt::copy(space, copy, HostView<const T>(data, size));
    space.fence();
    return copy;
  } else {
    return View<const T>(data, size);
  }
}

/// A View that owns a copy of `data`.
template <class T>
View<T> upload(const ExecutionSpace& space, const std::string& label, const std::vector<T>& data) {
  View<T> copy = allocate<T>(label, static_cast<Index>(data.size()));
  simt::copy(space, copy, HostView<const T>(data.data(), data.size()));
  space.fence();
  return copy;
}

template <class V>
std::vector<typename V::non_const_value_type> download(const ExecutionSpace& space, const V& view) {
  using T = typename V::non_const_value_type;
  std::vector<T> copy(view.extent(0));
  simt::copy(space, HostView<T>(copy.data(), copy.size()), view);
  space.fence();
  return copy;
}

/// Waits for the kernels, and returns the first element.
template <class V>
typename V::non_const_value_type fetch(const ExecutionSpace& space, const V& view) {
  typename V::non_const_value_type value{};
  simt::copy(space, HostView<decltype(value)>(&value, 1), slice(view, {0, 1}));
  space.fence();
  return value;
}

/// A host buffer with its mirror on the device. On a CPU they are the same memory and send() does nothing.
template <class T>
class Staged {
 public:
  Staged() = default;
  Staged(const std::string& label, Index size) : host_(detail::allocate_in<T, PinnedSpace>(label, size)) {
    if constexpr (on_gpu) {
      device_ = allocate<T>(label, size);
    } else {
      device_ = View<T>(host_.data(), size);
    }
  }

  T* host() const { return host_.data(); }
  Index size() const { return size_of(host_); }
  const View<T>& device() const { return device_; }

  /// The first `count` elements, where kernels can read them.
  View<const T> send(const ExecutionSpace& space, Index count) const {
    const View<T> part = slice(device_, {0, count});
    if constexpr (on_gpu) simt::copy(space, part, slice(host_, {0, count}));
    return part;
  }

  /// The first `count` elements, back on the host.
  T* receive(const ExecutionSpace& space, Index count) const {
    if constexpr (on_gpu) simt::copy(space, slice(host_, {0, count}), slice(device_, {0, count}));
    space.fence();
    return host();
  }

 private:
  Kokkos::View<T*, PinnedSpace> host_;
  View<T> device_;
};

}  // namespace metrikos
