// Launches the kernels that count pairs, and keeps their totals.
#pragma once

#include <functional>
#include <memory>

#include "metrikos/numerics/double_double.hpp"
#include "metrikos/points/device/quick_bins.hpp"
#include "metrikos/points/forest.hpp"

namespace metrikos::points {

/// Whether the cell kernel is the one to use for points within these bounds.
template <class Real>
bool prefers_cells(const Plan& plan, const Bounds<Real>& bounds);

/// Called with the fraction of a count that is done.
using Progress = std::function<void(double)>;

/// Adds up the pairs of any number of sets of cells. The kernel is the cell kernel when both sets are sorted.
/// Real is double unless the plan is plain.
template <class Real>
class Counter {
 public:
  /// Throws InputError for a bad plan.
  Counter(const ExecutionSpace& space, const Plan& plan);
  /// Its buffers are in the workspace, until the next Counter that is given it.
  Counter(const ExecutionSpace& space, const Plan& plan, Workspace& workspace);

  /// If `a` is `b`, each unordered pair once. Of the cells of `a` it takes `first`, `first + stride`, and so
  /// on.
  void add(const Cells<Real>& a, const Cells<Real>& b, Index first = 0, Index stride = 1,
           const Progress& progress = {});
  /// The same for each tree of `a` with each of `b`.
  void add(const Forest<Real>& a, const Forest<Real>& b, Index first = 0, Index stride = 1,
           const Progress& progress = {});

  /// All pairs, and then for each of the plan's patches those that have a point in it.
  Tally tally() const;
  Counts counts() const { return tally().counts; }

  /// Whether any pair from these two boxes could be counted.
  bool can_meet(const Bounds<Real>& a, const Bounds<Real>& b) const;

 private:
  /// The pairs of two trees.
  struct Meeting {
    const Cells<Real>*a, *b;
    int patch_a, patch_b;
    Index start = 0;  ///< its cells of `a` follow those of the meetings before it
  };
  class Launches;

  void prepare(const Plan& plan, Workspace& workspace);
  void add(std::vector<Meeting> meetings, Index first, Index stride, const Progress& progress);

  ExecutionSpace space_;
  Norm norm_;
  Real sides_[3] = {};
  std::shared_ptr<Workspace> own_;
  BinTable<Real> table_;
  std::shared_ptr<const GridTable> grid_;  ///< null for a plain plan
  Index patches_ = 0, slots_ = 0;
  // A block of slots for all pairs, one for each patch, and then one that a device counts a meeting in.
  View<unsigned long long> pairs_;
  View<DoubleDouble> weights_;
  // Only for the kernels shaped for a GPU.
  Bins<Real> device_bins_{};
  Grid device_grid_{};
  simt::QuickBins quick_{};
  View<const unsigned> quick_entries_;
  View<unsigned> next_item_;
};

}  // namespace metrikos::points
