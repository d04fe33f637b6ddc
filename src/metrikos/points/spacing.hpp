// Finds slots by arithmetic, which vector lanes do far faster than they look things up.
//
// Most edges are evenly spaced in the distance or in its logarithm. A formula then gives each value a position,
// with slot k centred on k. A value whose position is near a boundary is in doubt, and is looked up after all.
// So the slots are exact, and edges that were rounded to a few digits serve as well as exact ones.
#pragma once

#include <vector>

namespace metrikos::points {

struct Spacing {
  enum class Kind {
    none,  ///< every value must be looked up
    linear,
    root,
    logarithm,
    steps  ///< a few uneven edges: the sum of a steep ramp at each
  };
  /// Half of a ramp's width, over its place.
  static constexpr double ramp = 1e-4;

  Spacing() = default;
  /// For limits that never fall. `rounding` is the relative error of the arithmetic, and `most_doubt` the
  /// widest margin that is worth having. If `closed`, no value reaches the last limit, which may be anywhere.
  Spacing(std::vector<double> limits, double rounding, double most_doubt, bool closed = false);

  Kind kind = Kind::none;
  double low = 0, high = 0;  ///< values are first brought between these
  double scale = 1, offset = 0;
  double sure = 0;            ///< a position this near to a whole number is in that slot
  std::vector<float> slopes;  ///< of the ramps
};

}  // namespace metrikos::points
