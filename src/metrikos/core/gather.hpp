#pragma once

#include "metrikos/core/array.hpp"
#include "metrikos/core/workspace.hpp"

namespace metrikos {

/// Queues a copy, in row-major order, of an array that the kernels can read. Real is float or double.
template <class Real>
void gather(const ExecutionSpace& space, const AnyArray& array, Real* to);

/// The elements in row-major order as Real. Those that are already so are not copied.
template <class Real>
View<const Real> gathered(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                          const AnyArray& array) {
  const Index size = array.size();
  if (size == 0) return {};
  if (array.element == element_type_of<Real> && array.is_packed())
    return View<const Real>(static_cast<const Real*>(array.data), size);
  const View<Real> copy = workspace.get<Real>(label, size);
  gather(space, array, copy.data());
  return copy;
}

}  // namespace metrikos
