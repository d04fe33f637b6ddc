// Finds slots by arithmetic, which vector lanes do far faster than they look things up.
//
// Most edges are evenly spaced in the distance or in its logarithm. A formula then gives each value a position,
// with slot k centred on k. A value whose position is near a boundary is in doubt, and is looked up after all.
// So the slots are exact, and edges that were rounded to a few digits serve as well as exact ones.
#pragma once

#include <vector>

namespace metrikos::points {

/// Bounds how far a position moves when its value does, near any limit.
struct Drift {
  /// A slope holds only near its limit. With a relative drift of at least `least`, a change that moves a
  /// position by under a half is under a 16th of the value, and over that no slope grows by the factor
  /// `curvature`.
  static constexpr double least = 8, curvature = 1.25;

  double absolute = 0;  ///< for a change of 1
  double relative = 0;  ///< for a change of the value's own size
};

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
  Spacing(std::vector<double> all, double rounding, double most_doubt, bool closed = false);

  /// Half of the most that can be added to any multiple of `unit` before it reaches another limit; 0 for 0.
  double nudge(double unit) const;

  std::vector<double> limits;
  Kind kind = Kind::none;
  double low = 0, high = 0;  ///< values are first brought between these
  double scale = 1, offset = 0;
  double sure = 0;            ///< a position this near to a whole number is in that slot
  std::vector<float> slopes;  ///< of the ramps
  Drift drift;
  double interval = 0;  ///< if not 0, limit k is exactly k times this, plus the first
};

}  // namespace metrikos::points
