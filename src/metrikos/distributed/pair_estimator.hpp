// Estimates how many pairs two sets have in range, by counting those of their samples.
#pragma once

#include "metrikos/points/counter.hpp"

namespace metrikos::distributed {

/// Some of a set's points. If they are in the order of its tree, their own cells are compact with no sorting.
struct PointSample {
  points::Points<double> points;
  Index of = 0;  ///< the size of the set
};

/// The kernels count the samples, in one bin that leaves out equal points.
class PairEstimator {
 public:
  PairEstimator(const ExecutionSpace& space, const points::Plan& plan);

  double within(PointSample set, bool is_sorted);
  double between(PointSample a, PointSample b, bool are_sorted);

 private:
  points::Forest<double> forest_of(PointSample& sample, bool is_sorted, const char* label) const;
  double pairs_of(const points::Forest<double>& a, const points::Forest<double>& b);

  Workspace workspace_;  ///< its own, since the caller's holds the totals of the real count
  points::Context context_;
  points::Plan plan_;
  std::unique_ptr<points::Counter<double>> counter_;
};

/// For points that are in the order of a tree already. A CPU then keeps their cells.
inline points::Sorting keeping_order(bool is_sorted) { return {is_sorted, std::numeric_limits<Index>::max()}; }

}  // namespace metrikos::distributed
