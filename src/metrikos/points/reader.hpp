// Where the points of a count come from: arrays in memory, or files.
#pragma once

#include <variant>

#include "metrikos/points/context.hpp"
#include "metrikos/points/coordinates.hpp"
#include "metrikos/points/request.hpp"

namespace metrikos::points {

/// The pairs between two sets that are of one point with itself.
struct SelfPairs {
  Index count = 0;
  double weight = 0;
};

/// One set of points at one time, of which each rank reads a share.
class PointFrame {
 public:
  using AnySet = std::variant<PointSet<float>, PointSet<double>>;
  using Take = std::function<void(Index first, AnySet part)>;

  std::string name, weights_name;  ///< for messages
  Index size = 0;                  ///< of all ranks' points or, where they are in memory, of this rank's
  int axes = 3;
  StatedBox box;
  std::optional<Arrays> resident;  ///< its arrays, if they are in the kernels' memory

  virtual ~PointFrame() = default;

  /// Collective. Which of all ranks' points this rank reads.
  virtual Range share(const Ranks& ranks) const = 0;

  /// Gives `take` the points of `share`, validated for the plan, at most `step` at a time. Under a weighted
  /// plan, points with no weights weigh 1. Throws InputError for a bad number.
  virtual void read(const Context& context, const Plan& plan, Precision wanted, Range share, Index step,
                    const Take& take) const = 0;

  /// Collective. Those with the frame of another set, where both are selections from the same points.
  virtual SelfPairs self_pairs(const PointFrame& /*other*/, const Ranks& /*ranks*/) const { return {}; }
};

/// One for each set.
using PointFrames = std::vector<std::unique_ptr<PointFrame>>;

class PointReader {
 public:
  std::string name;  ///< for messages
  Index frames = 1;  ///< with 1, it serves every frame of the other set
  bool has_weights = false, has_regions = false;
  bool is_shared = false;  ///< any rank can read any frame whole

  virtual ~PointReader() = default;

  /// Collective over `ranks`, which is this rank alone if each counts whole frames. Null for an empty frame.
  virtual std::unique_ptr<PointFrame> open(Index frame, const Ranks& ranks) const = 0;
};

/// Collective. This rank's share of the frame, or of its sample. `stream` tells the samples of two sets apart.
template <class Real>
PointSet<Real> read_frame(const Context& context, const Plan& plan, const PointFrame& frame,
                          const std::optional<Sample>& sample = {}, std::uint64_t stream = 0);

/// The pairs of one frame or between two. A cell's padding counts, so one point against many is not taken for
/// little work.
double padded_pairs(const PointFrames& frames);

/// An array in the kernels' memory: in place, whatever its strides, if it holds Real and need not be `packed`.
template <class Real>
Coordinates<Real> coordinates_of(const Context& context, const AnyArray& points, int axes, bool packed = false);

}  // namespace metrikos::points
