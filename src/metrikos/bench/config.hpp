#pragma once

#include "metrikos/bench/json.hpp"

namespace metrikos::bench {

/// The keys outside any suite's table, as TOML.
extern const char* const general_defaults;

/// The built-in defaults, overridden by `file` unless it is empty, then by each KEY=VALUE. Only the chosen
/// suites' tables are kept. Throws InputError for an unknown key, suite or variant, or a value of the wrong
/// type.
Json resolve_config(const std::string& file, const std::vector<std::string>& assignments);

}  // namespace metrikos::bench
