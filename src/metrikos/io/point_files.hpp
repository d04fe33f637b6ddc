// Catalogues and trajectories in files, as readers for the driver of pair counts.
#pragma once

#include "metrikos/io/frames.hpp"
#include "metrikos/points/reader.hpp"

namespace metrikos::io {

class PointFile : public points::PointReader {
 public:
  /// The points are N x 3, or N x 2 in the plane z = 0. `comm` must outlive this.
  PointFile(std::shared_ptr<Array> catalogue, const Communicator& comm);
  PointFile(std::unique_ptr<Frames> trajectory, const Communicator& comm);

  /// Lists with a number for each point.
  void add_weights(std::unique_ptr<Array> weights);
  void add_regions(std::unique_ptr<Array> regions);

  /// Null for a catalogue.
  const Frames* trajectory() const { return trajectory_.get(); }

  /// Throws InputError for arrays of other shapes.
  std::unique_ptr<points::PointFrame> open(Index frame, const Ranks& ranks) const override;

  std::vector<double> sides;  ///< of the periodic box of every frame
  bool uses_own_box = false;  ///< use each frame's own box, which it must have, in place of `sides`
  Index most_kept = std::numeric_limits<Index>::max();  ///< the sample size, for the memory check
  mutable double read_seconds = 0;

 private:
  class OpenFrame;

  const Communicator& comm_;
  std::shared_ptr<Array> catalogue_;
  std::unique_ptr<Frames> trajectory_;
  std::unique_ptr<Array> weights_, regions_;
};

}  // namespace metrikos::io
