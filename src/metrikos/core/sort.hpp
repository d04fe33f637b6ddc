#pragma once

#include "metrikos/core/workspace.hpp"

namespace metrikos::simt {

/// Sorts fewer than 2^32 `keys`, and `values` with them, by the keys' bits from `bits.begin` up to `bits.end`.
/// Equal keys keep their order. It takes a pass for each 8 bits, and room for a second copy of both arrays.
///
/// Kokkos's own sort does not serve here: it is not stable, allocates on every call, and in Kokkos 3 is
/// quadratic in the keys that share a bin.
void sort_by_key(const ExecutionSpace& space, Workspace& workspace, const View<std::uint64_t>& keys,
                 const View<std::uint32_t>& values, Range bits);

}  // namespace metrikos::simt
