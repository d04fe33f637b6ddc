// Finds a query's matches by the scan, the filter or the index, whichever a sample says is fastest. All three
// give the same pairs and merits.
#pragma once

#include "metrikos/strings/search/planner.hpp"

namespace metrikos::strings::search {

/// Scores every pair of some rows of a list with the call's columns, as Engine::matches() does.
using Scan = std::function<Matches(const List& a, Range rows, const Query& query)>;

/// In the order of keep_best(). With blocks, the query's pairs are not Pairs::distinct.
Matches matches(const Call& call, const Scan& scan);

}  // namespace metrikos::strings::search
