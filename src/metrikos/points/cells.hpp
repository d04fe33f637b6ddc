// Putting points into cells. The CPU kernels do this on the host's threads, and the kernels shaped for a GPU on
// the device.
#pragma once

#include <mutex>

#include "metrikos/points/admit.hpp"

namespace metrikos::points {

/// Whether the kernels shaped for a GPU are in use.
bool counts_on_device();

/// How the host sorts points into cells.
struct Sorting {
  bool sorted = true;
  Index grain = cell_size;  ///< parts of this many points stay as they are
  bool is_task = false;     ///< the caller is one of the host's threads, so nothing is launched
};

/// Admitted points under their tree. Only the cell kernel needs them `sorted`.
template <class Real>
class Cells {
 public:
  Cells(const ExecutionSpace& space, Points<Real> points, bool sorted);
  /// On a device these two keep their arrays in the workspace, until the next Cells with the same `label`.
  Cells(const ExecutionSpace& space, PointSet<Real> set, const Sorting& sorting, Workspace& workspace,
        const std::string& label);
  Cells(const ExecutionSpace& space, const Resident<Real>& points, bool sorted, Workspace& workspace,
        const std::string& label);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  /// On a GPU the first call copies the tree to the host.
  const Tree<Real>& host() const;
  Tree<Real> device() const { return device_; }
  bool is_sorted() const { return sorting_.sorted; }

 private:
  void build(PointSet<Real> set, Workspace& workspace, Workspace& home, const std::string& label);
  void build_on_host();
  void sort_on_host();
  void fill_cell(Index cell);
  void store_box(int level, Index node, const Bounds<Real>& bounds, double weight);
  void size_host_arrays(Index size, bool weighted) const;

  ExecutionSpace space_;
  Sorting sorting_;
  Workspace own_;
  Tree<Real> device_{};
  mutable std::once_flag downloaded_;
  mutable Points<Real> points_;
  mutable std::vector<Real> boxes_;
  mutable std::vector<double> weights_, totals_;
  mutable std::array<Index, most_levels + 1> level_starts_{};
  mutable Tree<Real> host_{};
};

}  // namespace metrikos::points
