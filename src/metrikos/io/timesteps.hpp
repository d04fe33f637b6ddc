// Frames that share a timestep: the pieces of one frame, or what a restarted run wrote again.
#pragma once

#include "metrikos/io/frames.hpp"

namespace metrikos::io {

/// Collective. Frames with one timestep, one box and different atoms are joined. A frame is left out if it has
/// the timestep and the positions of an earlier one, or the timestep of the frame before it in a run whose time
/// advances. Throws InputError if pieces are missing, or cannot be told from whole frames.
std::unique_ptr<Frames> by_timestep(std::unique_ptr<Frames> frames, const Communicator& ranks);

}  // namespace metrikos::io
