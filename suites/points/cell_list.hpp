// The cell list that the portable and the native pair counts share. A counting sort puts the points in order of
// their cells. Each point then meets the later points of the 5 x 5 x 5 cells around its own.
#pragma once

#include <cmath>

#include "launch/tuning.hpp"
#include "metrikos/points/plan.hpp"

namespace metrikos::suites::cells {

using points::Norm;

/// A cell is over half of the reach wide, so a pair is at most this many cells apart.
constexpr int halo = 2;
/// A team counts for this many points. Its 32-bit counters then hold unless each has 8 million neighbours in a
/// bin.
constexpr int team_points = 512;
constexpr int lookup_size = 2048;
/// Points are tested this many at a time, with a bit for each.
constexpr int batch = 64;

/// The cells along one axis.
struct Axis {
  double low, cells_per_length;
  double period;  ///< infinite in open space
  int cells;

  /// A point beyond either end belongs to the cell at that end.
  METRIKOS_FN int cell_of(double x) const {
    return static_cast<int>(lesser(greater((x - low) * cells_per_length, 0.0), cells - 1.0));
  }

  /// The cells near this one, each once. In a box the range may pass the last cell, and goes on from the first.
  METRIKOS_FN Range near(int cell) const {
    if (period == infinity) return {greater(cell - halo, 0), lesser(cell + halo + 1, cells)};
    const int first = (cell - halo + halo * cells) % cells;
    return {first, first + lesser(2 * halo + 1, cells)};
  }
  METRIKOS_FN int wrapped(Index cell) const { return static_cast<int>(cell < cells ? cell : cell - cells); }
};

/// The layers of cells along z that a rank holds: its own, the next ones, and in a box perhaps the last ones.
struct Slab {
  int first, own_end, halo_end, top;

  /// The place of a layer among those, or -1.
  METRIKOS_FN int place_of(int layer) const {
    return layer < first      ? -1
           : layer < halo_end ? layer - first
           : layer >= top     ? halo_end - first + layer - top
                              : -1;
  }
};

/// The pointers are in the kernels' memory.
template <class Real>
struct Job {
  Tuning tuning;
  Norm norm;
  Axis x, y, z;
  Slab slab;
  int size, cells, bins;
  const Real* xyz;
  const double* weights;  ///< or null
  const Real* limits;     ///< the separations of the edges
  const int* lookup;      ///< for each equal part of the separations in range, a bin at or below its first

  int *starts, *places;  ///< of each cell, and one more; of each point within its cell
  Real *sorted_x, *sorted_y, *sorted_z;
  double* sorted_weights;
  unsigned long long* counts;
  double* sums;

  METRIKOS_FN int row_of(int layer, int cell_y) const { return (layer * y.cells + cell_y) * x.cells; }
  METRIKOS_FN int cell_of(Index i) const {
    return row_of(slab.place_of(z.cell_of(xyz[3 * i + 2])), y.cell_of(xyz[3 * i + 1])) + x.cell_of(xyz[3 * i]);
  }

  METRIKOS_FN void move_to_place(Index i) const {
    const int to = starts[cell_of(i)] + places[i];
    sorted_x[to] = xyz[3 * i], sorted_y[to] = xyz[3 * i + 1], sorted_z[to] = xyz[3 * i + 2];
    if (weights != nullptr) sorted_weights[to] = weights[i];
  }

  /// A team's sorted points. The halo's come last, and are only counted against.
  METRIKOS_FN Range points_of(Index team) const {
    const Index own = starts[row_of(slab.own_end - slab.first, 0)];
    return {lesser(team * team_points, own), lesser((team + 1) * team_points, own)};
  }
  METRIKOS_FN int weighted_bins() const { return weights != nullptr ? bins : 0; }

  /// Calls `add(bin, weight)` for each pair of sorted point i with a later one. `kept` is room for the
  /// separations of a batch. Many lanes have no room for that, so they pass null, and find each separation in
  /// range again.
  template <class Add>
  METRIKOS_FN void count(int i, Real* kept, const Add& add) const {
    const Range layers = z.near(z.cell_of(sorted_z[i])), rows = y.near(y.cell_of(sorted_y[i])),
                run = x.near(x.cell_of(sorted_x[i]));
    for (Index layer = layers.begin; layer < layers.end; ++layer) {
      const int place = slab.place_of(z.wrapped(layer));
      for (Index row = rows.begin; place >= 0 && row < rows.end; ++row) {
        const int* const along = starts + row_of(place, y.wrapped(row));
        for (Range part = run; part.size() > 0;
             part = {0, part.end - x.cells}) {  // cells along x are contiguous
          const int begin = greater(along[part.begin], i + 1), end = along[lesser<Index>(part.end, x.cells)];
          if (norm == Norm::l2) meet<Norm::l2>(i, begin, end, kept, add);
          if (norm == Norm::l1) meet<Norm::l1>(i, begin, end, kept, add);
          if (norm == Norm::max) meet<Norm::max>(i, begin, end, kept, add);
        }
      }
    }
  }

  /// Marks the points in range in a loop that a compiler can vectorise. Only those get a bin.
  template <Norm kind, class Add>
  METRIKOS_FN void meet(int i, int begin, int end, Real* __restrict kept, const Add& add) const {
    const Real own_x = sorted_x[i], own_y = sorted_y[i], own_z = sorted_z[i], least = limits[0],
               most = limits[bins];
    const auto separation = [&](Index j) {
      const auto gap = [](Real a, Real b, double period) {
        return lesser(std::fabs(a - b), static_cast<Real>(period) - std::fabs(a - b));
      };
      const Real a = gap(own_x, sorted_x[j], x.period), b = gap(own_y, sorted_y[j], y.period),
                 c = gap(own_z, sorted_z[j], z.period);
      return kind == Norm::l2   ? std::fma(c, c, std::fma(b, b, a * a))
             : kind == Norm::l1 ? a + b + c
                                : greater(greater(a, b), c);
    };
    for (Index first = begin; first < end; first += batch) {
      std::uint64_t in_range = 0;
      for (Index k = 0, count = lesser<Index>(batch, end - first); k < count; ++k) {
        const Real apart = separation(first + k);
        if (kept != nullptr) kept[k] = apart;
        in_range |= static_cast<std::uint64_t>((apart >= least) & (apart < most)) << k;
      }
      for (const Real parts = lookup_size / most; in_range != 0; in_range &= in_range - 1) {
        // The exponent of the lowest bit, as a float, is its position. Kokkos 3 has no countr_zero.
        const Index j = first + (bit_cast<int>(static_cast<float>(in_range & (0 - in_range))) >> 23) - 127;
        const Real apart = kept != nullptr ? kept[j - first] : separation(j);
        int bin = lookup[static_cast<int>(apart * parts)];
        while (apart >= limits[bin + 1]) ++bin;
        add(bin, weights != nullptr ? sorted_weights[i] * sorted_weights[j] : 0);
      }
    }
  }
};

}  // namespace metrikos::suites::cells

// Both sort the points, set the counts and sums, and wait for the device.
namespace metrikos::suites::portable {
template <class Real>
void count_pairs(const cells::Job<Real>& job);
}

namespace metrikos::suites::native {
template <class Real>
void count_pairs(const cells::Job<Real>& job);
}
