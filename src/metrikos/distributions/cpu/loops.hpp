// The CPU's inner loops, for the current instruction set.
#pragma once

#include "metrikos/distributions/columns.hpp"
#include "metrikos/distributions/panels.hpp"

namespace metrikos::distributions {

/// A pass over at most one block.
using BlockFunction = Tally (*)(const Pass& pass, const Stretch& input);
using TileFunction = void (*)(const ColumnPass& pass, Range tile);
/// The panels that start at these rows of a and of b.
using PanelFunction = void (*)(const PairwisePass& pass, Index i, Index j);

/// For inputs of the same types and steps as `kind`.
BlockFunction block_function(const Pass& pass, const Stretch& kind);

TileFunction tile_function(Formula formula);

PanelFunction panel_function(Formula formula);

}  // namespace metrikos::distributions
