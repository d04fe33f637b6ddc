// What a back end does for pair counts. cpu/ has vector loops, and device/ has warps that walk the tree.
#pragma once

#include "metrikos/points/counter.hpp"
#include "metrikos/points/reader.hpp"

namespace metrikos::points {

template <class Real>
struct Backend {
  /// A device keeps the tree in the workspace, until the next one with the same `label`.
  std::unique_ptr<Cells<Real>> (*make_cells)(const Context&, PointSet<Real> set, const Sorting&,
                                             const std::string& label);
  /// Whether the host's threads may each make cells at the same time.
  bool makes_cells_in_tasks;
  /// Its totals are in the workspace, until the next one is made. Throws InputError for a bad plan.
  std::unique_ptr<Counter<Real>> (*make_counter)(const Context&, const Plan&);
  /// Adds the pairs of resident frames, whose points then never go through the host. It may be null.
  void (*count_resident)(const Context&, const Plan&, const PointFrames& frames, Counter<Real>&);
};

namespace cpu {

template <class Real>
const Backend<Real>& backend();

template <class Real>
std::unique_ptr<Cells<Real>> make_cells(const Context& context, PointSet<Real> set, const Sorting& sorting,
                                        const std::string& label);

}  // namespace cpu

namespace device {

template <class Real>
const Backend<Real>& backend();

}  // namespace device

}  // namespace metrikos::points
