// Histograms of the distances between points. Real is float or double.
#pragma once

#include <functional>
#include <memory>

#include "metrikos/points/cells.hpp"
#include "metrikos/points/device/quick_bins.hpp"

namespace metrikos::points {

/// Counts the unordered distinct pairs of `a`, or every pair from `a` and `b`. They are in the kernels' memory.
template <class Real>
Counts count_pairs(const ExecutionSpace& space, Workspace& workspace, const Plan& plan,
                   const Coordinates<Real>& a, const std::optional<Coordinates<Real>>& b);

/// The same for x, y, z triples.
template <class Real>
Counts pair_counts(const ExecutionSpace& space, const Plan& plan, View<const Real> a,
                   std::optional<View<const Real>> b = {});

/// The same for triples in host memory.
template <class Real>
Counts pair_counts_of_host(const ExecutionSpace& space, const Plan& plan, HostView<const Real> a,
                           std::optional<HostView<const Real>> b = {});

/// Whether the cell kernel is the one to use for points within these bounds.
template <class Real>
bool prefers_cells(const Plan& plan, const Bounds<Real>& bounds);

/// Called with the fraction of a count that is done.
using Progress = std::function<void(double)>;

/// Adds up the pairs of any number of sets of cells. The kernel is the cell kernel when both sets are sorted.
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

  Counts counts() const;

  /// Whether any pair from these two boxes could be counted.
  bool can_meet(const Bounds<Real>& a, const Bounds<Real>& b) const;

 private:
  void prepare(const Plan& plan, Workspace& workspace);
  void launch_cpu(const Task<Real>& task, Kernel kernel);

  ExecutionSpace space_;
  Norm norm_;
  Real sides_[3] = {};
  std::shared_ptr<Workspace> own_;
  BinTable<Real> table_;
  View<const Real> limits_;
  View<const int> guesses_;
  simt::QuickBins quick_{};
  View<const unsigned> quick_entries_;
  View<unsigned> next_item_;
  View<unsigned long long> slots_;
};

}  // namespace metrikos::points
