// Bins and boxes as they are written on a command line or in a config.
#pragma once

#include "metrikos/io/spec.hpp"
#include "metrikos/points/lattice.hpp"

namespace metrikos::io {

/// `lin:MIN:MAX:COUNT`, `log:MIN:MAX:COUNT`, or edges between commas.
std::vector<double> parse_edges(const std::string& text, const char* what = "the edges");

/// Numbers between commas.
points::BoxNumbers parse_box(const std::string& text);

}  // namespace metrikos::io
