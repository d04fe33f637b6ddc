// Results as people read them.
#pragma once

#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

/// A table for each suite, with its footnotes.
std::string summary(const io::Json& results, bool markdown);

/// A row for each case, with plain numbers.
std::string summary_csv(const io::Json& results);

}  // namespace metrikos::bench
