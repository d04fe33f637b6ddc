// Copies of a periodic box, side by side. Each point keeps the same neighbours, so the copies have exactly that
// many times the pairs, whatever their number.
#pragma once

#include "metrikos/points/tree.hpp"

namespace metrikos::synthetic {

class Tiling {
 public:
  /// Arranges the copies in the grid that has the least surface. A prime number of them makes a row.
  Tiling(const points::Sides& tile, Index copies) : tile_(tile) {
    double least = infinity;
    for (Index z = 1; z <= copies; ++z) {
      for (Index y = 1; copies % z == 0 && y <= copies / z; ++y) {
        if (copies / z % y != 0) continue;
        const Grid grid = {copies / z / y, y, z};
        const points::Sides sides = box_of(grid);
        const double surface = sides[0] * sides[1] + sides[1] * sides[2] + sides[2] * sides[0];
        if (surface >= least) continue;
        least = surface;
        grid_ = grid;
      }
    }
  }

  const points::Sides& tile() const { return tile_; }
  points::Sides box() const { return box_of(grid_); }
  Index copies() const { return grid_[0] * grid_[1] * grid_[2]; }

  /// The copies of some points that lie in the tile, one copy after another.
  template <class Real>
  points::Points<Real> repeated(const points::Points<Real>& part) const {
    const auto count = static_cast<Index>(part.size());
    const points::Sides sides = box();
    points::Points<Real> all = points::allocate_points<Real>(count * copies());
    for (Index copy = 0; copy < copies(); ++copy) {
      const Grid place = {copy % grid_[0], copy / grid_[0] % grid_[1], copy / grid_[0] / grid_[1]};
      for (Index i = 0; i < count; ++i) {
        for (int axis = 0; axis < 3; ++axis) {
          const auto x = static_cast<Real>(part[i].x[axis] + static_cast<double>(place[axis]) * tile_[axis]);
          all[copy * count + i].x[axis] = x < sides[axis] ? x : 0;  // it may round up to the far face
        }
      }
    }
    return all;
  }

 private:
  using Grid = std::array<Index, 3>;

  points::Sides box_of(const Grid& grid) const {
    points::Sides sides = tile_;
    for (int axis = 0; axis < 3; ++axis) sides[axis] *= static_cast<double>(grid[axis]);
    return sides;
  }

  points::Sides tile_;
  Grid grid_ = {1, 1, 1};
};

}  // namespace metrikos::synthetic
