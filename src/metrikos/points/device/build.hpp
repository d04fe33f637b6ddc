// Builds the cells and their tree of bounding boxes on the device.
#pragma once

#include "metrikos/core/error.hpp"
#include "metrikos/points/device/order.hpp"

namespace metrikos::points::device {

template <class Real>
struct FillCells {
  const Real* xyz;
  const double* weights;       ///< null if there are none
  const std::uint32_t* order;  ///< null to keep the points' own
  Index size;
  Real* coordinates;
  double* cell_weights;
  Index* level_starts;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (i == 0) lay_out_levels(ceil_div(size, cell_size), level_starts);
    const Index point = order != nullptr && i < size ? order[i] : i;
    Real* const to = coordinates + i / cell_size * 3 * cell_size + i % cell_size;
    for (Index axis = 0; axis < 3; ++axis)
      to[axis * cell_size] = i < size ? xyz[3 * point + axis] : static_cast<Real>(infinity);
    if (weights != nullptr) cell_weights[i] = i < size ? weights[point] : 0;
  }
};

/// A thread bounds one node of a level along one axis. That of the first axis weighs it too.
template <class Real>
struct MeasureBoxes {
  Tree<Real> tree;
  Real* boxes;
  double* totals;
  int level;
  Index children;  ///< of all the level's nodes: points for level 0, and otherwise boxes

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index node = i / 3, axis = i % 3, most = level == 0 ? cell_size : fan;
    const Real* const lows =
        level == 0 ? tree.cell(node) + axis * cell_size : tree.box(level - 1, node * fan) + axis * fan;
    const Real* const highs = level == 0 ? lows : lows + Index{3} * fan;
    Real low = lows[0], high = highs[0];
    for (Index k = 1; k < lesser(most, children - node * most); ++k) {
      low = lesser(low, lows[k]);
      high = greater(high, highs[k]);
    }
    Real* const box = boxes + (tree.box(level, node) - tree.boxes);
    box[axis * fan] = low;
    box[(3 + axis) * fan] = high;
    if (totals == nullptr || axis > 0) return;
    const double* const parts = level == 0 ? tree.weights + node * most : &tree.total(level - 1, node * most);
    double total = 0;
    for (Index k = 0; k < lesser(most, children - node * most); ++k) total += parts[k];
    totals[&tree.total(level, node) - tree.totals] = total;
  }
};

/// From validated triples, and weights that may be null. They keep their order if `key_bits` is 0. The tree's
/// arrays are in the workspace, under labels that start with `label`.
template <class Real>
Tree<Real> build_tree(const ExecutionSpace& space, Workspace& workspace, const View<const Real>& xyz,
                      const double* weights, int key_bits, const std::string& label) {
  const Index size = size_of(xyz) / 3, cells = ceil_div(size, cell_size);
  if (size >= Index{1} << 32)
    throw InputError("a device takes fewer than 2^32 points of a set; use more ranks");
  Index starts[most_levels + 1];
  const int top = lay_out_levels(cells, starts);
  Real* const coordinates = workspace.get<Real>(label + "::cells", 3 * cells * cell_size).data();
  Real* const boxes = workspace.get<Real>(label + "::boxes", starts[top + 1] * 6 * fan).data();
  Index* const level_starts = workspace.get<Index>(label + "::levels", top + 2).data();
  const auto if_weighted = [&](const char* name, Index count) {
    return weights == nullptr ? nullptr : workspace.get<double>(label + name, count).data();
  };
  double* const cell_weights = if_weighted("::cell_weights", cells * cell_size);
  double* const totals = if_weighted("::totals", starts[top + 1] * fan);
  const Tree<Real> tree{coordinates, boxes, level_starts, size, top, cell_weights, totals};
  const std::uint32_t* const order =
      key_bits > 0 && cells > 1 ? kd_order(space, workspace, xyz.data(), size, key_bits) : nullptr;
  simt::for_each(space, "metrikos::points::fill_cells", cells * cell_size,
                 FillCells<Real>{xyz.data(), weights, order, size, coordinates, cell_weights, level_starts});
  Index children = size;
  for (int level = 0; level <= top; ++level) {
    const Index nodes = ceil_div(children, level == 0 ? cell_size : fan);
    simt::for_each(space, "metrikos::points::boxes", 3 * nodes,
                   MeasureBoxes<Real>{tree, boxes, totals, level, children});
    children = nodes;
  }
  return tree;
}

}  // namespace metrikos::points::device
