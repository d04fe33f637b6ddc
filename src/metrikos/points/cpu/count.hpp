// The CPU's inner loops, for the current instruction set.
#pragma once

#include "metrikos/points/cpu/histogram.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// Adds the pairs of some of a task's cells to the histogram.
template <class Real>
using CountFunction = void (*)(const Task<Real>& task, Range cells, const BinTable<Real>& table,
                               Histogram& histogram);

template <class Real>
CountFunction<Real> count_function(Norm norm, Kernel kernel);

/// The same for the slots of a grid.
using GridFunction = void (*)(const Task<double>& task, Range cells, const GridTable& table,
                              Histogram& histogram);

GridFunction grid_function(const Grid& grid);

}  // namespace metrikos::points
