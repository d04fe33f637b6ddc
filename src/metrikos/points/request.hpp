// The inputs and the result of the pair-count driver.
#pragma once

#include "metrikos/core/array.hpp"
#include "metrikos/points/estimators.hpp"
#include "metrikos/points/lattice.hpp"

namespace metrikos::points {

/// One set, in the kernels' memory.
struct Arrays {
  AnyArray points;  ///< N x 3 or N x 2, or F of those for the frames of a trajectory
  std::optional<AnyArray> weights = {}, regions = {};  ///< N each
};

enum class Goal {
  counts,          ///< of one set, or between two
  uniform_points,  ///< those, and xi against uniform points in the box
  xi_if_periodic,  ///< the same, but only the counts where a box has an open side
  randoms          ///< the sets are D and R; or D1, D2 and their one R; or D1, D2, R1 and R2
};

/// How many of an analysis's sets are data. The rest are randoms.
inline std::size_t data_sets(Goal goal, std::size_t sets) {
  return goal == Goal::randoms ? (sets + 1) / 2 : sets;
}

/// A seeded choice of points from each set and frame, the same on any number of ranks.
struct Sample {
  Index size;
  std::uint64_t seed = 1;
};

/// When the box that a file states is used, if the request gives none.
enum class OwnBox { never, if_periodic, required };

struct Request {
  Plan plan;  ///< what follows from the inputs need not be filled in
  Goal goal = Goal::counts;
  Index jackknife = 0;  ///< regions to find
  std::optional<Sample> sample = {};
  std::optional<Precision> precision = {};  ///< of plain counts; f64 by default
  std::vector<BoxNumbers> boxes = {};       ///< in place of the plan's: one for all frames, or one for each
  OwnBox own_box = OwnBox::never;
  std::shared_ptr<const RandomPairs> rr = {};    ///< from an earlier analysis, in place of counting it
  std::string rr_source = "the earlier result";  ///< for messages
};

struct Result {
  Plan plan;  ///< with `axes` and `weighted` filled in from the inputs
  Correlation found;
  Index frames = 1;      ///< that the counts are summed over
  bool has_box = false;  ///< whether a frame had a periodic side
};

}  // namespace metrikos::points
