// The Jaro-Winkler similarity: Jaro's, with a bonus for a common prefix. One type serves both, so they share
// their compiled kernels.
#pragma once

#include "metrikos/strings/scorers/jaro.hpp"

namespace metrikos::strings::scorers {

METRIKOS_FN JaroScorer jaro_winkler() { return {longest_prefix}; }

}  // namespace metrikos::strings::scorers
