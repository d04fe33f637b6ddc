// A call of the library: the caller's arrays, and what is wanted of them.
#pragma once

#include "metrikos/core/array.hpp"
#include "metrikos/points/estimators.hpp"

namespace metrikos::points {

/// One set, in the kernels' memory.
struct Arrays {
  AnyArray points;  ///< N x 3 or N x 2, or F of those for the frames of a trajectory
  std::optional<AnyArray> weights = {}, regions = {};  ///< N each
};

enum class Goal {
  counts,       ///< of one set, or between two
  even_points,  ///< those, and xi against even points in the box
  randoms       ///< the second set is the randoms
};

struct Request {
  Plan plan;  ///< what follows from the inputs need not be filled in
  std::vector<Arrays> sets;
  Goal goal = Goal::counts;
  Index jackknife = 0;  ///< regions to find
};

}  // namespace metrikos::points
