// Loops that only read memory. Their time is a lower bound for any kernel on the same bytes.
#pragma once

#include "metrikos/core/portable.hpp"

namespace metrikos::bench {

/// The sum, modulo 2^32, of `count` words of a and, unless it is null, of b.
using ReadLoop = std::uint32_t (*)(const std::uint32_t* a, const std::uint32_t* b, Index count);

/// Which is fastest depends on the machine: some fetch more from several streams at once, some need
/// prefetching. `streams` is 1, 2, 4 or 8 places read in turn in each array.
ReadLoop read_loop(int streams, bool prefetch);

}  // namespace metrikos::bench
