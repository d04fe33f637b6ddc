// Validates points, weights and region labels, and converts the points to Cartesian coordinates in the box.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/points/coordinates.hpp"

namespace metrikos::points {

/// Copies points in host memory, wrapped into the plan's box or converted from RA, Dec and distance or redshift
/// to x, y and z; `from` may be `to`. Throws InputError for a coordinate that is not finite or not on the sky,
/// naming the point by `first` plus its index.
template <class Real, class Stored = Real>
void validate(const ExecutionSpace& space, const Plan& plan, const Coordinates<Stored>& from, Point<Real>* to,
              const std::string& name, Index first = 0);

/// Throws InputError for a weight that is not finite, in the same way.
void check_weights(const double* weights, Index count, const std::string& name, Index first = 0);

/// The same for weights in the kernels' memory.
void check_resident_weights(const ExecutionSpace& space, Workspace& workspace,
                            const View<const double>& weights, const std::string& name);

/// Copies the labels of a jackknife's regions. Throws InputError for one that is not a whole number.
void validate_labels(const double* from, int* to, Index count, const std::string& name, Index first = 0);

/// Validated triples in the kernels' memory, with their bounding box.
template <class Real>
struct Resident {
  View<const Real> xyz;
  Bounds<Real> bounds;
  int key_bits;  ///< the leading bits of a coordinate that are worth sorting by
  const double* weights = nullptr;
};

/// validate() for points in the kernels' memory that are not on the sky. The copy is the workspace's buffer
/// `label`.
template <class Real, class Stored = Real>
Resident<Real> validate_resident(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                                 const Plan& plan, const Coordinates<Stored>& from, const std::string& name);

}  // namespace metrikos::points
