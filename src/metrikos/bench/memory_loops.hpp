// Loops that only move bytes. Their time is a lower bound for any kernel on the same bytes, so they use the
// best instruction set that the machine has, whichever the kernels use.
#pragma once

#include "metrikos/core/portable.hpp"

namespace metrikos::bench {

/// The sum, modulo 2^32, of `count` words of a and, unless it is null, of b.
using ReadLoop = std::uint32_t (*)(const std::uint32_t* a, const std::uint32_t* b, Index count);

/// Which is fastest depends on the machine: some fetch more from several streams at once, some need
/// prefetching. `streams` is 1, 2, 4 or 8 places read in turn in each array.
ReadLoop read_loop(int streams, bool prefetch);

/// Sets `count` words of `out` to 1 plus those of a and b. Either may be null, or be `out` itself.
using WriteLoop = void (*)(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b, Index count);

/// Non-temporal stores go past the caches, and so do not read the lines that they overwrite.
WriteLoop write_loop(bool non_temporal, bool prefetch);

}  // namespace metrikos::bench
