#pragma once

#include "metrikos/core/display_table.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

/// Speed against time for the cases of a suite, peers apart: each tenth of a case's rounds as a share of the
/// speed in the first, with the clock under it.
DisplayTable soak_table(const io::Json& results, const std::string& suite);

}  // namespace metrikos::bench
