// Bins and boxes as they are written on a command line or in a config.
#pragma once

#include "metrikos/io/spec.hpp"
#include "metrikos/points/plan.hpp"

namespace metrikos::io {

/// `lin:MIN:MAX:COUNT`, `log:MIN:MAX:COUNT`, or edges between commas.
std::vector<double> parse_edges(const std::string& text, const char* what = "the edges");

/// `L` or `LX,LY,LZ`; `auto` for the BoxSize in `file`; nothing for an open space.
std::vector<double> parse_sides(const std::string& text, const std::string& file);

}  // namespace metrikos::io
