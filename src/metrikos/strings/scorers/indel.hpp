// The edit distance with only insertions and deletions, as a similarity.
#pragma once

#include "metrikos/strings/scorers/levenshtein.hpp"

namespace metrikos::strings::scorers {

METRIKOS_FN EditScorer indel() { return {Edit::indel}; }

}  // namespace metrikos::strings::scorers
