// Strings that start alike are often alike, as are names with one first name, and Winkler's bonus lowers the
// bar for them. The filter would pass so many of their pairs that scanning those is faster.
#pragma once

#include "metrikos/strings/search/backend.hpp"

namespace metrikos::strings::search {

/// Scores every pair of some rows and a list, as Engine::matches() does.
using Scan = std::function<Unordered(const List& a, Range rows, const PreparedList& b, const Query& query)>;

/// Scans the pairs that a join with `skips_same_start` leaves out. It lists those that `join.reach` allows.
Unordered scan_same_starts(const Scan& scan, const Join& join, const Indices& rows);

}  // namespace metrikos::strings::search
