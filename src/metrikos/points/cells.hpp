// Checking points and putting them into cells. This runs on the host's threads for every back end.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// Copies x, y, z triples, wrapped into the plan's box; `from` may be `to`. Throws InputError for a coordinate
/// that is not finite, naming the point by `first` plus its index.
template <class Real>
void admit(const Plan& plan, const Real* from, Point<Real>* to, Index count, const std::string& name,
           Index first = 0);

template <class Real>
class Cells {
 public:
  /// Takes admitted points. Only the cell kernel needs them `sorted`.
  Cells(const ExecutionSpace& space, Points<Real> points, bool sorted);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  const Tree<Real>& host() const { return host_; }
  Tree<Real> device() const {
    return {coordinates_.data(), device_boxes_.data(), device_starts_.data(), host_.size, host_.top};
  }
  bool is_sorted() const { return sorted_; }

 private:
  void measure_boxes();

  bool sorted_;
  Points<Real> points_;
  std::vector<Real> boxes_;
  std::vector<Index> level_starts_;
  Tree<Real> host_;
  View<const Real> coordinates_, device_boxes_;
  View<const Index> device_starts_;
};

/// Infinitely inside out for no points.
template <class Real>
Bounds<Real> bounds_of(const Points<Real>& points);

}  // namespace metrikos::points
