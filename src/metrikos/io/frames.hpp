// Trajectories: a set of points for each of many frames.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

struct Frame {
  std::unique_ptr<Array> points;
  std::vector<double> sides = {};  ///< of its periodic box; none if it has no box that can be used
  std::string why_no_box = {};
  std::unique_ptr<Array> ids = {};  ///< of the points, where the file has them; yet to be surveyed too
};

class Frames {
 public:
  std::string name;  ///< for messages
  Index size = 0;
  std::vector<std::string> notes;  ///< things that the user should know

  virtual ~Frames() = default;

  /// Collective. The second step of opening, after which the size is known.
  virtual void survey(const Communicator& /*ranks*/) {}

  /// Not collective. The points have yet to be surveyed.
  virtual Frame frame(Index k) const = 0;

 protected:
  /// Sets the frame's box from its edge vectors, row by row, or says why that box cannot be used.
  static void set_box(Frame& frame, const std::vector<double>& edges, const std::vector<bool>& periodic);
};

/// Collective. Null unless the input is a trajectory. The frames of several files follow one another.
std::unique_ptr<Frames> open_frames(const InputSpec& spec, const Communicator& ranks);

/// A trajectory of exactly one frame, as an ordinary array.
std::unique_ptr<Array> only_frame(std::unique_ptr<Frames> frames);

}  // namespace metrikos::io
