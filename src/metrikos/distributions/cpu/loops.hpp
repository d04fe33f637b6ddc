// The CPU's inner loops, for the current instruction set.
#pragma once

#include "metrikos/distributions/cpu/lane_columns.hpp"

namespace metrikos::distributions {

/// Up to this many elements, waking the threads would cost more than they gain.
constexpr Index small_size = 4 * block_size;

/// A pass over at most one block.
using BlockFunction = PassSums (*)(const Pass& pass, const Segment& input);
using TileFunction = void (*)(const ColumnPass& pass, Range tile);

/// For inputs of the same types and steps as `kind`.
BlockFunction block_function(const Pass& pass, const Segment& kind);

TileFunction tile_function(Formula formula);

}  // namespace metrikos::distributions
