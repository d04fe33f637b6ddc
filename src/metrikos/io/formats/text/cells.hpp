// What a cell of a table holds.
#pragma once

#include <string_view>

#include "metrikos/io/missing.hpp"

namespace metrikos::io {

/// With either decimal mark, and any thousands separated.
bool is_number(std::string_view cell);

/// Whether it could be a heading. A gap could not, nor a malformed number such as `12kg`, which must be an
/// error.
bool is_word(std::string_view cell, const MissingMarkers& missing = {});

/// Whether the mark in a number such as 1.500 could as well separate thousands.
bool could_be_thousands(std::string_view cell, char mark);

}  // namespace metrikos::io
