#pragma once

#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

/// Every key with its default, as TOML with comments.
std::string default_config();

/// The built-in defaults, overridden by `file` unless it is empty, then by each KEY=VALUE. Only the chosen
/// suites' tables are kept. Throws InputError for an unknown key, suite or variant, or a value of the wrong
/// type.
io::Json resolve_config(const std::string& file, const std::vector<std::string>& assignments);

}  // namespace metrikos::bench
