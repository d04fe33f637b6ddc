// The order of the factors on a device. A panel holds those of `panel_height` rows, element by element, and
// rows of zeros fill an even number of panels.
#pragma once

#include "metrikos/distributions/pairwise/panels.hpp"

namespace metrikos::distributions::device {

constexpr Index panel_height = 32;

METRIKOS_FN Index padded_rows(Index rows) { return ceil_div(rows, 2 * panel_height) * 2 * panel_height; }

/// The row's factors follow `panel_height` apart.
METRIKOS_FN const double* factors_of(const Panels& panels, Index row) {
  return panels.factors + row / panel_height * panel_height * panels.length + row % panel_height;
}

}  // namespace metrikos::distributions::device
