// Checks, wraps and bounds points in the kernels' memory, in one pass.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/points/coordinates.hpp"

namespace metrikos::points::device {

/// The bounding box and the first bad coordinates. Each member is a min-reduction over the points.
struct Survey {
  static constexpr unsigned long long none = ~0ULL;
  /// As ordered_bits().
  unsigned long long low[3] = {none, none, none}, negated_high[3] = {none, none, none};
  /// Indices of coordinates, three to a point.
  unsigned long long first_nan = none, first_infinite = none, first_too_large = none;
};

template <class Real, class Stored = Real>
struct Validate {
  static constexpr int points_per_thread = 8;
  Coordinates<Stored> from;
  Real* to;
  Real sides[3];  ///< 0 in an open space
  Survey* survey;

  struct Union {
    METRIKOS_FN Bounds<Real> operator()(Bounds<Real> a, const Bounds<Real>& b) const {
      include(a, b.low, b.high);
      return a;
    }
  };

  /// Most values are not the least, and reading is cheaper than an atomic.
  METRIKOS_FN static void lower(unsigned long long& least, unsigned long long value) {
    if (value < simt::atomic_load(&least)) simt::atomic_min(&least, value);
  }

  METRIKOS_FN void report(Real flaw, Index index) const {
    if (std::fabs(flaw) < infinity) return lower(survey->first_too_large, index);
    lower(std::fabs(flaw) > 0 ? survey->first_infinite : survey->first_nan, index);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const Index first = team.index() * team.size() * points_per_thread;
    const Index end = lesser(from.size, first + Index{team.size()} * points_per_thread);
    Bounds<Real> bounds = no_bounds<Real>();
    for (Index i = first + team.rank(); i < end; i += team.size()) {
      Real point[3] = {from(i, 0), from(i, 1), from(i, 2)};
      METRIKOS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (!is_valid_coordinate(point[axis])) report(point[axis], 3 * i + axis);
        to[3 * i + axis] = point[axis] = wrapped(point[axis], sides[axis]);
      }
      include(bounds, point, point);
    }
    bounds = simt::team_reduce(team, bounds, team.scratch<Bounds<Real>>(team.warps()), Union());
    if (team.rank() > 0) return;
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      lower(survey->low[axis], ordered_bits<double>(bounds.low[axis]));
      lower(survey->negated_high[axis], ordered_bits<double>(-bounds.high[axis]));
    }
  }
};

/// Writes wrapped triples to `to`, and waits.
template <class Real, class Stored>
Survey validate(const ExecutionSpace& space, Workspace& workspace, const Plan& plan,
                const Coordinates<Stored>& from, Real* to) {
  const View<Survey> survey = workspace.get<Survey>("points::survey", 1);
  Validate<Real, Stored> kernel{from, to, {}, survey.data()};
  for (int axis = 0; axis < 3; ++axis) kernel.sides[axis] = static_cast<Real>(plan.period(axis));
  const simt::TeamShape shape = simt::team_shape();
  simt::fill(space, survey, Survey());
  simt::for_each_team(space, "metrikos::points::validate",
                      ceil_div(from.size, Index{shape.threads} * Validate<Real>::points_per_thread),
                      simt::scratch_bytes<Bounds<Real>>(shape.warps()), kernel);
  return fetch(space, survey);
}

struct FindBadWeight {
  const double* weights;
  unsigned long long* first;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (!is_valid_weight(weights[i])) Validate<double>::lower(*first, i);
  }
};

}  // namespace metrikos::points::device
