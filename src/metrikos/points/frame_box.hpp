// Chooses the periodic box of one frame, from the request and from what the files state.
#pragma once

#include "metrikos/points/reader.hpp"

namespace metrikos::points {

struct FrameBox {
  Lattice edges;
  std::string source = {};  ///< the frame that states it; empty if the request gives it
};

/// The box of frame k, or nothing if the plan has it. Throws InputError if two sources of a box disagree,
/// or if one that is needed is missing.
std::optional<FrameBox> box_of(const Request& request, const std::vector<const PointReader*>& sets, Index k,
                               const PointFrames& frames);

}  // namespace metrikos::points
