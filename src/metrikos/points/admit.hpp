// Checking points and what they carry, and bringing them into the plan's space.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/points/coordinates.hpp"

namespace metrikos::points {

/// Copies points in host memory, wrapped into the plan's box or turned from the sky into x, y and z; `from`
/// may be `to`. Throws InputError for a coordinate that is not finite or not on the sky, naming the point by
/// `first` plus its index.
template <class Real>
void admit(const ExecutionSpace& space, const Plan& plan, const Coordinates<Real>& from, Point<Real>* to,
           const std::string& name, Index first = 0);

/// The same for x, y, z triples, on the default instance.
template <class Real>
void admit(const Plan& plan, const Real* from, Point<Real>* to, Index count, const std::string& name,
           Index first = 0);

/// Throws InputError for a weight that is not finite, in the same way.
void check_weights(const double* weights, Index count, const std::string& name, Index first = 0);

/// The same for weights in the kernels' memory.
void check_resident_weights(const ExecutionSpace& space, Workspace& workspace,
                            const View<const double>& weights, const std::string& name);

/// Copies the labels of a jackknife's regions. Throws InputError for one that is not a whole number.
void admit_labels(const double* from, int* to, Index count, const std::string& name, Index first = 0);

/// Admitted triples in the kernels' memory, with their bounding box.
template <class Real>
struct Resident {
  View<const Real> xyz;
  Bounds<Real> bounds;
  int key_bits;  ///< the leading bits of a coordinate that are worth sorting by
  const double* weights = nullptr;
};

/// admit() for points in the kernels' memory that are not on the sky. The copy is the workspace's buffer
/// `label`.
template <class Real>
Resident<Real> admit_resident(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                              const Plan& plan, const Coordinates<Real>& from, const std::string& name,
                              Index first = 0);

/// Returns the bounding box. For an empty set, low is +inf and high is -inf.
template <class Real>
Bounds<Real> bounds_of(const ExecutionSpace& space, const Points<Real>& points);

template <class Real>
Bounds<Real> bounds_of(const Points<Real>& points);

}  // namespace metrikos::points
