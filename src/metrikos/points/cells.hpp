// Checking points and putting them into cells. The CPU kernels do this on the host's threads, and the kernels
// shaped for a GPU on the device.
#pragma once

#include <mutex>

#include "metrikos/core/workspace.hpp"
#include "metrikos/points/coordinates.hpp"

namespace metrikos::points {

/// Copies points in host memory, wrapped into the plan's box; `from` may be `to`. Throws InputError for a
/// coordinate that is not finite, naming the point by `first` plus its index.
template <class Real>
void admit(const ExecutionSpace& space, const Plan& plan, const Coordinates<Real>& from, Point<Real>* to,
           const std::string& name, Index first = 0);

/// The same for x, y, z triples, on the default instance.
template <class Real>
void admit(const Plan& plan, const Real* from, Point<Real>* to, Index count, const std::string& name,
           Index first = 0);

/// Admitted triples in the kernels' memory, with their bounding box.
template <class Real>
struct Resident {
  View<const Real> xyz;
  Bounds<Real> bounds;
  int key_bits;  ///< the leading bits of a coordinate that are worth sorting by
};

/// admit() for points in the kernels' memory. The copy is the workspace's buffer `label`.
template <class Real>
Resident<Real> admit_resident(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                              const Plan& plan, const Coordinates<Real>& from, const std::string& name,
                              Index first = 0);

/// Returns the bounding box. For an empty set, low is +inf and high is -inf.
template <class Real>
Bounds<Real> bounds_of(const ExecutionSpace& space, const Points<Real>& points);

template <class Real>
Bounds<Real> bounds_of(const Points<Real>& points);

/// Admitted points under their tree. Only the cell kernel needs them `sorted`.
template <class Real>
class Cells {
 public:
  Cells(const ExecutionSpace& space, Points<Real> points, bool sorted);
  /// On a device these two keep their arrays in the workspace, until the next Cells with the same `label`.
  Cells(const ExecutionSpace& space, Points<Real> points, bool sorted, Workspace& workspace,
        const std::string& label);
  Cells(const ExecutionSpace& space, const Resident<Real>& points, bool sorted, Workspace& workspace,
        const std::string& label);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  /// On a GPU the first call copies the tree to the host.
  const Tree<Real>& host() const;
  Tree<Real> device() const { return device_; }
  bool is_sorted() const { return sorted_; }

 private:
  void build(Points<Real> points, Workspace& workspace, Workspace& home, const std::string& label);
  void build_on_host();
  void size_host_arrays(Index size) const;

  ExecutionSpace space_;
  bool sorted_;
  Workspace own_;
  Tree<Real> device_{};
  mutable std::once_flag downloaded_;
  mutable Points<Real> points_;
  mutable std::vector<Real> boxes_;
  mutable std::array<Index, most_levels + 1> level_starts_{};
  mutable Tree<Real> host_{};
};

}  // namespace metrikos::points
