// Trajectories: a set of points for each of many frames.
#pragma once

#include "metrikos/io/array.hpp"
#include "metrikos/points/lattice.hpp"

namespace metrikos::io {

struct Frame {
  std::unique_ptr<Array> points;
  points::StatedBox box = {};
  std::unique_ptr<Array> ids = {};     ///< of the points, where their order may change; yet to be surveyed too
  bool may_be_planar = false;          ///< its box is like that of a run in two dimensions
  std::unique_ptr<Array> labels = {};  ///< the column of the spec's `where`; yet to be surveyed too
};

class Frames {
 public:
  std::string name;  ///< for messages
  Index size = 0;
  std::vector<std::string> notes;  ///< things that the user should know

  std::string unit;            ///< of the positions and the box; empty if the file does not say
  int dimension = 3;           ///< with 2, a third coordinate means nothing
  std::vector<Index> steps;    ///< the timestep of each frame; empty unless all have one
  bool may_be_pieces = false;  ///< the format lets each processor write its own part of a frame

  virtual ~Frames() = default;

  /// Collective. The second step of opening, after which the members above are known.
  virtual void survey(const Communicator& /*ranks*/) {}

  /// Not collective. The points have yet to be surveyed.
  virtual Frame frame(Index k) const = 0;

  /// The number of the file that has frame k.
  virtual Index file_of(Index /*k*/) const { return 0; }

  /// Says that frames will be read from this many files in turn.
  virtual void keep_open(Index /*files*/) {}
};

/// Collective. Null unless the input is a trajectory. The frames of several files follow one another, and
/// by_timestep() says what becomes of those that share a timestep.
std::unique_ptr<Frames> open_frames(const InputSpec& spec, const Communicator& ranks);

/// A trajectory of exactly one frame, as an ordinary array.
std::unique_ptr<Array> only_frame(std::unique_ptr<Frames> frames);

}  // namespace metrikos::io
