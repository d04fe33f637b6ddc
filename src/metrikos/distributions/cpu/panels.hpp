// The CPU's loops over pairs of rows, for the current instruction set.
//
// The factors of a lie row by row, so that the micro-kernel can take any of its rows. Those of b lie in strips
// as wide as the micro-kernel, element by element. Copies of b's last row fill the last strip.
#pragma once

#include <vector>

#include "metrikos/distributions/pairwise/panels.hpp"

namespace metrikos::distributions {

struct PanelLoops {
  /// The most pairs that multiply() takes. Their sums stay in the L2 cache, with the rows of a.
  static constexpr Index tile_rows = 96, tile_columns = 64;
  /// The rows of a that the micro-kernel takes.
  static constexpr Index kernel_rows = 6;
  /// The rows that prepare() takes: a cache line of floats, so that no two threads write to one.
  static constexpr Index group = 16;

  /// From one row of a to the next: whole cache lines, and not so round that the rows share the cache's sets.
  static Index pitch_of(Index length) { return (ceil_div(length, group) | 1) * group; }

  Index strip, centred_strip;  ///< the rows of b in each; the second is 0 where sums in f32 would gain nothing
  void (*prepare)(const Preparation& rows, Index first);
  /// Returns whether it left a value NaN.
  bool (*multiply)(const PairwisePass& pass, Range rows, Range columns);
};

PanelLoops panel_loops(Formula formula);

}  // namespace metrikos::distributions
