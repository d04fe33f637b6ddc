// Optimal string alignment: an edit may also swap two neighbours, which are then left alone.
#pragma once

#include "metrikos/strings/scorers/levenshtein.hpp"

namespace metrikos::strings::scorers {

METRIKOS_FN EditScorer osa() { return {Edit::osa}; }

}  // namespace metrikos::strings::scorers
