// One thread's part of two aligned lists.
#pragma once

#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/utf8_column.hpp"

namespace metrikos::strings {

/// Stores the score of row k and column k, for each of `rows`. With `only_long`, of those past widest_lane.
void score_aligned(const Scoring& scoring, const StringSet& a, const StringSet& b, Range rows, bool only_long,
                   double* scores);

/// The same for columns, which are read in place, with distances if the Scoring asks for them. Returns false
/// at a string that a StringSet would refuse.
bool score_aligned(const Scoring& scoring, const Utf8Column& a, const Utf8Column& b, Range rows, bool fold,
                   double* scores);

}  // namespace metrikos::strings
