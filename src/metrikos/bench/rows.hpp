// The rows of a run's tables, and their numbers as text.
#pragma once

#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

using Rows = std::vector<io::Json>;

/// Each workload's rows: measured, then not measured, then published. `source` says which.
std::vector<Rows> groups_of(const io::Json& results, const std::string& suite);

/// NaN unless the row has this figure.
double number(const io::Json& row, const char* key);

/// Empty unless the value is finite.
std::string shown(double value, const char* pattern);

/// Three digits, without an exponent.
std::string rounded(double value, const char* unit = "");

/// The title, with the workload.
std::string computation_of(const io::Json& row);

/// With any parameters that are not the defaults.
std::string implementation_of(const io::Json& row);

/// Such as "1,000 f64" or "8 bytes".
std::string size_of_row(const io::Json& row);

}  // namespace metrikos::bench
