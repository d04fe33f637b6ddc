// A `value` that is a histogram of pair distances, with what is estimated from it.
#pragma once

#include "cli/output.hpp"
#include "metrikos/points/request.hpp"

namespace metrikos::cli {

/// The members of a JSON object, without its braces.
std::string json_members(const points::Result& result);

/// Collective. Rank 0's result is the one written.
void write(const points::Result& result, Output& output);

}  // namespace metrikos::cli
