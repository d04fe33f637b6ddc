// The box of a trajectory's frame, as the columns that were chosen see it.
#pragma once

#include "metrikos/io/frames.hpp"

namespace metrikos::io {

struct FrameSpace {
  std::optional<points::Lattice> edges;  ///< of the box, its open sides too
  points::Vector origin = {};
  std::array<bool, 3> periodic = {};
  bool states_periodicity = false;  ///< otherwise `periodic` is the format's default

  /// Gives the frame the box of the chosen columns, and turns fractions of it into positions. `name` is the
  /// input's.
  void apply(const std::vector<std::string>& chosen, const std::string& name, Frame& frame) const;
};

}  // namespace metrikos::io
