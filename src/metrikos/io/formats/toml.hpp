#pragma once

#include "metrikos/io/formats/json.hpp"

namespace metrikos::io {

/// A TOML document as JSON. Throws InputError, naming `source` and the line, if it is not TOML.
Json parse_toml(const std::string& text, const std::string& source);

}  // namespace metrikos::io
