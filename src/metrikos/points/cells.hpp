// Points that are sorted into cells, under their tree of bounding boxes.
#pragma once

#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// How points are put into cells.
struct Sorting {
  bool sorted = true;       ///< only the cell kernel needs that
  Index grain = cell_size;  ///< on a CPU, parts of at most this many points are not split
  bool is_task = false;     ///< the caller is one of the host's threads, so nothing is launched
};

/// Owns a Tree. Each back end has a subclass.
template <class Real>
class Cells {
 public:
  explicit Cells(bool sorted) : sorted_(sorted) {}
  virtual ~Cells() = default;
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  /// In the kernels' memory.
  const Tree<Real>& tree() const { return tree_; }
  /// On a GPU the first call copies the tree to the host.
  virtual const Tree<Real>& host() const { return tree_; }
  bool is_sorted() const { return sorted_; }

 protected:
  Tree<Real> tree_{};

 private:
  bool sorted_;
};

/// The arrays of a tree in host memory.
template <class Real>
struct HostTree {
  Points<Real> points;
  std::vector<Real> boxes = {};
  std::vector<double> weights = {}, totals = {};
  std::array<Index, most_levels + 1> level_starts = {};

  /// Sizes the arrays for this many points, and returns the tree that refers to them.
  Tree<Real> lay_out(Index size, bool weighted) {
    const Index cells = ceil_div(size, cell_size);
    const int top = lay_out_levels(cells, level_starts.data());
    points.resize(cells * cell_size);
    boxes.resize(level_starts.at(top + 1) * 6 * fan);
    Tree<Real> tree = {reinterpret_cast<const Real*>(points.data()), boxes.data(), level_starts.data(), size,
                       top};
    if (!weighted) return tree;
    weights.resize(points.size());
    totals.resize(level_starts.at(top + 1) * fan);
    tree.weights = weights.data();
    tree.totals = totals.data();
    return tree;
  }
};

}  // namespace metrikos::points
