// A `value` that is a histogram of pair distances, with what is estimated from it.
#pragma once

#include "cli/output.hpp"
#include "metrikos/points/request.hpp"

namespace metrikos::cli {

struct Histograms {
  std::vector<points::Result> results;  ///< only rank 0 needs them
  std::vector<std::string> files = {};  ///< with --each, that of each result; otherwise there is one result
};

/// The members of a JSON object, without its braces.
std::string json_members(const Histograms& histograms);

/// Collective.
void write(const Histograms& histograms, Output& output);

}  // namespace metrikos::cli
