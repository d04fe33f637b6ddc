// The CPU's inner loops, for the current instruction set.
#pragma once

#include "metrikos/distributions/columns.hpp"

namespace metrikos::distributions {

template <class Real>
using BlockFunction = Tally (*)(const Real* p, const Real* q, Index count, double parameter);
template <class Real>
using TileFunction = void (*)(const ColumnPass<Real>& pass, Range tile);
/// Takes `count` elements, `stride` apart. A message calls the first of them `first`.
template <class Real>
using CarefulFunction = Tally (*)(const Pass& pass, const Real* p, const Real* q, Index count, Index stride,
                                  Index first);

template <class Real>
BlockFunction<Real> block_function(const Pass& pass);

template <class Real>
TileFunction<Real> tile_function(Formula formula);

template <class Real>
CarefulFunction<Real> careful_function(Formula formula);

}  // namespace metrikos::distributions
