// What the portable and the native divergences are given, and how both cut it into the work of teams.
#pragma once

#include "distributions/terms.hpp"
#include "launch/tuning.hpp"

namespace metrikos::suites::divergences {

/// A team sums this many elements of a contiguous slice.
constexpr Index chunk = 8192;
/// Short or strided slices are summed side by side instead, in so many lanes, for at most so many steps a team.
constexpr Index tile_lanes = 256, tile_steps = 256, shortest_row = 64;

/// Lane j of a team adds the elements first + j lane_stride + k step_stride, for k below `steps`. The lanes
/// below `ragged` take one more step.
struct Tile {
  Index first, first_slice, lane_stride, step_stride;
  int lanes, steps, ragged;
};

/// The pointers are in the kernels' memory.
template <class Real>
struct Job {
  const Real *p, *q;
  Formula formula;
  Tuning tuning;
  Index length, slices = 1;
  bool is_strided = false;  ///< element k of slice s is at k slices + s, not at s length + k
  double scale = 1;         ///< for `js` of one slice; with several, `values` has each one's
  Sums* sums = nullptr;     ///< room for each slice's
  double* values = nullptr;

  METRIKOS_FN double parameter(Index slice) const {
    return formula.term != Term::js ? formula.exponent : values != nullptr ? values[slice] : scale;
  }

  METRIKOS_FN bool by_rows() const { return !is_strided && length >= shortest_row; }
  METRIKOS_FN Index chunks() const { return ceil_div(length, chunk); }
  /// The elements of a team that goes by rows. Its slice is team / chunks().
  METRIKOS_FN Range row_part(Index team) const {
    const Index start = team / chunks() * length, first = team % chunks() * chunk;
    return {start + first, start + lesser(first + chunk, length)};
  }

  /// Strided slices that are too few for the lanes each get several.
  METRIKOS_FN Index folds() const { return is_strided ? greater<Index>(Index{tile_lanes} / slices, 1) : 1; }
  METRIKOS_FN Index tiles_along() const { return ceil_div(ceil_div(length, folds()), tile_steps); }
  METRIKOS_FN Index tiles() const { return ceil_div(slices, tile_lanes) * tiles_along(); }
  METRIKOS_FN Tile tile(Index team) const {
    const Index slice = team / tiles_along() * tile_lanes, step = team % tiles_along() * tile_steps;
    const Index width = slices * folds(), left = length / folds() - step;
    const auto lanes = static_cast<int>(lesser(width - slice, Index{tile_lanes}));
    const auto steps = static_cast<int>(lesser(left, Index{tile_steps}));
    if (!is_strided) return {slice * length, slice, length, 1, lanes, steps, 0};
    return {step * width + slice,
            slice,
            1,
            width,
            lanes,
            steps,
            left < tile_steps ? static_cast<int>(length % folds() * slices) : 0};
  }

  /// Whether several teams or lanes add to one slice's sums, which must then start at zero and be added
  /// atomically.
  METRIKOS_FN bool shares_slices() const { return by_rows() ? chunks() > 1 : folds() > 1 || tiles_along() > 1; }
};

/// The running sums of a tile's lanes, in a team's scratch.
struct LaneSums {
  double p[tile_lanes], q[tile_lanes], term[tile_lanes], parameter[tile_lanes];

  template <class Real>
  METRIKOS_FN void start(const Job<Real>& job, const Tile& tile, int lane) {
    p[lane] = q[lane] = term[lane] = 0;
    parameter[lane] = job.parameter(slice_of(job, tile, lane));
  }

  template <Term kind, class Real>
  METRIKOS_FN void add(const Real* from_p, const Real* from_q, const Tile& tile, int step, int lane) {
    const Index i = tile.first + step * tile.step_stride + lane * tile.lane_stride;
    const Sums own = element<kind>(from_p[i], from_q[i], parameter[lane]);
    p[lane] += own.p;
    q[lane] += own.q;
    term[lane] += own.term;
  }

  METRIKOS_FN Sums operator[](int lane) const { return {p[lane], q[lane], term[lane]}; }

  template <class Real>
  METRIKOS_FN static Index slice_of(const Job<Real>& job, const Tile& tile, int lane) {
    return job.slices >= tile.lanes ? tile.first_slice + lane : lane % job.slices;
  }
};

}  // namespace metrikos::suites::divergences

// `sum` returns the sums of one contiguous slice. `along` sets each slice's value. Both wait for the device.
namespace metrikos::suites::portable {
template <class Real>
divergences::Sums sum(const divergences::Job<Real>& job);
template <class Real>
void along(const divergences::Job<Real>& job);
}  // namespace metrikos::suites::portable

namespace metrikos::suites::native {
template <class Real>
divergences::Sums sum(const divergences::Job<Real>& job);
template <class Real>
void along(const divergences::Job<Real>& job);
}  // namespace metrikos::suites::native
