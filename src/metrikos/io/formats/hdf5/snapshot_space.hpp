// What a snapshot of Gadget, Arepo or SWIFT says about the space that its particles are in.
#pragma once

#include "metrikos/io/array.hpp"
#include "metrikos/points/lattice.hpp"

namespace metrikos::io {

struct SnapshotSpace {
  points::StatedBox box;
  int dimension = 3;
  std::string unit = {};  ///< of the box and the positions; empty if the header does not say
};

/// Collective. Nothing unless the input is HDF5. Throws InputError for a run in one dimension, and for pieces
/// with different boxes.
std::optional<SnapshotSpace> snapshot_space(const InputSpec& spec, const Communicator& ranks);

}  // namespace metrikos::io
