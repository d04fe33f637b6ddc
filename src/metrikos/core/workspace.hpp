#pragma once

#include <map>

#include "metrikos/core/memory.hpp"

namespace metrikos {

/// Keeps the temporary buffers of a call, so that a repeated call allocates nothing. It serves one call at a
/// time, of any metric and size, and must be destroyed before Kokkos is finalised.
class Workspace {
 public:
  Workspace() = default;
  Workspace(Workspace&&) = default;
  Workspace& operator=(Workspace&&) = default;

  /// An uninitialised buffer in the kernels' memory. It is valid until the next request with the same label.
  template <class T>
  View<T> get(const std::string& label, Index size) {
    View<char>& buffer = buffers_[label];
    if (const auto bytes = static_cast<Index>(size * sizeof(T)); size_of(buffer) < bytes) {
      buffer = {};  // so that the old and the new are never held together
      buffer = allocate<char>(label, bytes);
    }
    return View<T>(reinterpret_cast<T*>(buffer.data()), size);
  }

  /// A buffer that holds a copy of host data. The data may be freed as soon as this returns.
  template <class T>
  View<T> upload(const ExecutionSpace& space, const std::string& label, const T* data, Index size) {
    View<T> copy = get<T>(label, size);
    simt::copy(space, copy, HostView<const T>(data, size));
    space.fence();
    return copy;
  }

  template <class T>
  View<T> upload(const ExecutionSpace& space, const std::string& label, const std::vector<T>& data) {
    return upload(space, label, data.data(), static_cast<Index>(data.size()));
  }

  /// The memory held. Assign an empty Workspace to free it.
  Index bytes() const {
    Index total = 0;
    for (const auto& labelled : buffers_) total += size_of(labelled.second);
    return total;
  }

 private:
  std::map<std::string, View<char>> buffers_;
};

/// The caller's Workspace or, if that is null, one that lasts for this scope.
class WorkspaceScope {
 public:
  explicit WorkspaceScope(Workspace* given) : given_(given) {}
  Workspace& operator*() { return given_ != nullptr ? *given_ : own_; }
  Workspace* operator->() { return &**this; }

 private:
  Workspace* given_;
  Workspace own_;
};

}  // namespace metrikos
