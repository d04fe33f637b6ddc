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

  /// Collective. Notes where the points come from, and takes the box, the dimension and the unit from the
  /// header of a snapshot, if the input is one.
  void read_header(const InputSpec& spec);

  /// Collective. Brings the inputs into the same space: converts their units to `length_unit` or, if that is
  /// empty, to the first one stated, which it becomes; or to degrees on the sky. It finds runs in two
  /// dimensions. Returns notes. Throws InputError for units that do not convert.
  static std::vector<std::string> reconcile(const std::vector<std::unique_ptr<PointFile>>& files, bool sky,
                                            std::string& length_unit);

  /// Throws InputError for arrays of other shapes.
  std::unique_ptr<points::PointFrame> open(Index frame, const Ranks& ranks) const override;

  Index most_kept = std::numeric_limits<Index>::max();  ///< the sample size, for the memory check
  bool has_redshifts = false;                           ///< in its third column
  mutable double read_seconds = 0;

 private:
  class OpenFrame;

  /// Collective. Whether it is a trajectory whose box and points are those of a run in two dimensions.
  bool looks_planar() const;
  /// Sets the scales. `length_unit` is that of the earlier inputs; if they have none, it becomes this one's.
  void convert_units(bool sky, std::string& length_unit, std::vector<std::string>& notes);

  const Communicator& comm_;
  std::shared_ptr<Array> catalogue_;
  std::unique_ptr<Frames> trajectory_;
  std::shared_ptr<const Array> weights_, regions_;
  std::string source_;  ///< the same for two inputs if they read the same positions
  points::StatedBox box_ = {{}, false, "has no box"};  ///< of a catalogue
  int dimension_ = 3;
  std::vector<std::string> units_;
  points::Vector scales_ = {1, 1, 1};  ///< that convert each column
};

}  // namespace metrikos::io
