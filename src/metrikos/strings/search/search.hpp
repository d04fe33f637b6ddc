// Finds a query's matches by the scan, the filter or the index, whichever a sample says is fastest. All three
// give the same pairs and merits.
#pragma once

#include "metrikos/strings/search/planner.hpp"

namespace metrikos::strings::search {

/// In the order of keep_best(). With blocks, the query's pairs are not Pairs::distinct.
Matches matches(const Call& call);

}  // namespace metrikos::strings::search
