// A `value` that is a histogram of pair distances, with what is estimated from it.
#pragma once

#include "cli/output.hpp"
#include "metrikos/points/estimators.hpp"

namespace metrikos::cli {

struct PairResult {
  points::Plan plan;
  points::Correlation found;
  Index frames = 1;  ///< that the counts are summed over
};

/// The members of a JSON object, without its braces.
std::string json_members(const PairResult& result);

/// Collective. Rank 0's result is the one written.
void write(const PairResult& result, Output& output);

}  // namespace metrikos::cli
