// A set of points as one tree, or for a jackknife as a tree for each patch.
#pragma once

#include <memory>

#include "metrikos/points/cells.hpp"
#include "metrikos/points/context.hpp"

namespace metrikos::points {

/// With a tree for each patch, all the pairs of two cells belong to the same two patches. So the kernels count
/// as they always do, and a jackknife adds no work for each pair.
template <class Real>
class Forest {
 public:
  struct Patch {
    int number;           ///< -1 without a jackknife
    Bounds<Real> bounds;  ///< only with one
    std::unique_ptr<Cells<Real>> cells;
  };

  /// On a device the arrays are in the workspace, until the next Forest with the same `label`.
  Forest(const Context& context, const Plan& plan, PointSet<Real> set, const Sorting& sorting,
         const std::string& label);

  /// Those that have points.
  const std::vector<Patch>& patches() const { return patches_; }
  Index size() const { return size_; }
  bool is_sorted() const { return sorted_; }

 private:
  std::vector<Patch> patches_;
  Index size_;
  bool sorted_;
};

}  // namespace metrikos::points
