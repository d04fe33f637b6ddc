// Row k of one Arrow column against row k of another.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/utf8_column.hpp"

namespace metrikos::strings {

/// Stores a score for each row in host memory. The host's threads read the columns in place in every build.
/// Throws InputError for a bad Scoring or string, or
/// columns of different lengths.
void score_columns(const ExecutionSpace& space, const Scoring& scoring, const Utf8Column& a,
                   const Utf8Column& b, bool fold, double* scores);

}  // namespace metrikos::strings
