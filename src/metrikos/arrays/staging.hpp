// Copies host arrays to the device where the kernels need that, and results back.
#pragma once

#include "metrikos/core/gather.hpp"

namespace metrikos::arrays {

/// The array itself, or on a GPU a device copy of a host array, with the same strides.
inline AnyArray resident(const ExecutionSpace& space, Workspace& workspace, const std::string& name,
                         AnyArray array) {
  if (!on_gpu || array.on_device || array.size() == 0) return array;
  const Range span = span_of(array);
  const Index bytes = bytes_of(array.element);
  const View<char> copy =
      workspace.upload(space, "uploaded " + name, static_cast<const char*>(array.data) + span.begin * bytes,
                       span.size() * bytes);
  array.data = copy.data() - span.begin * bytes;
  array.on_device = true;
  return array;
}

/// The elements in row-major order, where the kernels can read them. Those that are already so are not copied.
template <class Real>
View<const Real> readable(const ExecutionSpace& space, Workspace& workspace, const std::string& name,
                          const AnyArray& array) {
  return gathered<Real>(space, workspace, "packed " + name, resident(space, workspace, name, array));
}

/// Has `fill(View<T>)` write a packed array of T, and waits. On a GPU a host array is staged on the device.
template <class T, class Fill>
void fill_array(const ExecutionSpace& space, Workspace& workspace, const AnyArray& out, const Fill& fill) {
  T* const data = static_cast<T*>(out.data);
  if (on_gpu && !out.on_device) {
    const View<T> staged = workspace.get<T>("staged output", out.size());
    fill(staged);
    simt::copy(space, HostView<T>(data, out.size()), staged);
  } else {
    fill(View<T>(data, out.size()));
  }
  space.fence();
}

}  // namespace metrikos::arrays
