// The sums over the frames of a trajectory: of the counts, and of each frame's xi.
#pragma once

#include "metrikos/points/backend.hpp"
#include "metrikos/points/reader.hpp"

namespace metrikos::points {

/// One counter serves all frames, so its tables are built once. Its bins are read only when the density of
/// pairs changes, which it does not at constant volume.
class FrameSums {
 public:
  explicit FrameSums(const Plan& plan);

  /// The counter for a frame's pairs, in the plan's box. `density` is the summed weight of all its pairs over
  /// the box's volume; with 0, the frame has no xi. Ranks that share a frame pass the same.
  template <class Real>
  Counter<Real>& counter_for(const Context& context, const Plan& plan, double density);

  /// Takes these pairs, which lie in the first bin, out of the frame that has just been counted.
  void leave_out(const Context& context, const SelfPairs& pairs);

  /// Collective. The sums of all ranks so far, as bytes. It leaves the counter empty.
  std::string packed(const Ranks& ranks);
  /// Starts from those. One rank calls it, before any frame.
  void unpack(std::string_view bytes);

  /// Collective. The summed counts and, `with_xi`, the mean of xi over the frames that have one.
  Correlation total(const Context& context, const Plan& plan, bool with_xi) &&;

 private:
  /// Moves the counter's pairs to the sums.
  void read_counter();
  /// Adds to the sums of frames with the present density.
  void add(Index bin, Index pairs, double weight);

  std::tuple<std::unique_ptr<Counter<float>>, std::unique_ptr<Counter<double>>>
      counters_;        ///< at most one is set
  double density_ = 0;  ///< of the frames that are in the counter
  Tally pairs_;
  std::vector<DoubleDouble> per_density_;  ///< each bin's pairs, with those of a frame divided by its density
  Index frames_with_xi_ = 0;
};

}  // namespace metrikos::points
