#include "metrikos/points/cells.hpp"

#include <fmt/format.h>

#include "metrikos/core/memory.hpp"
#include "metrikos/core/precision.hpp"
#include "metrikos/points/cpu/split.hpp"

namespace metrikos::points {
namespace {

constexpr Index chunk = 1 << 15;

template <class Body>
void for_each_chunk(const char* label, Index count, Index size, const Body& body) {
  for_each_on_host(label, ceil_div(count, size), [&](Index k) {
    body(Range{k * size, lesser(count, (k + 1) * size)});
  });
}

template <class Real>
Bounds<Real> no_bounds() {
  constexpr Real far = std::numeric_limits<Real>::infinity();
  return {{far, far, far}, {-far, -far, -far}};
}

template <class Real>
void include(Bounds<Real>& bounds, const Real (&low)[3], const Real (&high)[3]) {
  for (int axis = 0; axis < 3; ++axis) {
    bounds.low[axis] = lesser(bounds.low[axis], low[axis]);
    bounds.high[axis] = greater(bounds.high[axis], high[axis]);
  }
}

/// Splits level by level until every thread has several parts to finish alone.
template <class Real>
void sort_into_cells(Points<Real>& points) {
  const auto size = static_cast<Index>(points.size());
  const Index small = greater<Index>(4096, size / (Index{8} * HostExecutionSpace().concurrency()));
  for (std::vector<Range> parts = {{0, size}}; !parts.empty();) {
    std::vector<Index> lower(parts.size());
    for_each_on_host("metrikos::points::sort", static_cast<Index>(parts.size()), [&](Index k) {
      if (parts[k].size() <= small) return split_into_cells(points.data() + parts[k].begin, parts[k].size());
      lower[k] = split_once(points.data() + parts[k].begin, parts[k].size());
    });
    std::vector<Range> halves;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Index middle = parts[k].begin + lower[k];
      if (lower[k] > 0) halves.insert(halves.end(), {{parts[k].begin, middle}, {middle, parts[k].end}});
    }
    parts = halves;
  }
}

}  // namespace

template <class Real>
void admit(const Plan& plan, const Real* from, Point<Real>* to, Index count, const std::string& name,
           Index first) {
  constexpr Real largest = std::numeric_limits<Real>::max() / 4;  // so that differences are finite
  std::vector<Index> flaws(ceil_div(count, chunk), -1);
  for_each_chunk("metrikos::points::admit", count, chunk, [&](Range own) {
    const Sides sides = plan.box.value_or(Sides{});
    for (Index i = own.begin; i < own.end; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        Real x = from[3 * i + axis];
        if (!(std::fabs(x) < largest)) {
          flaws[own.begin / chunk] = 3 * i + axis;
          return;
        }
        if (const auto side = static_cast<Real>(sides[axis]); side > 0 && (x < 0 || x >= side)) {
          x = std::fmod(x, side);
          x = x >= 0 ? x : x + side < side ? x + side : 0;
        }
        to[i].x[axis] = x;
      }
    }
  });
  for (const Index flaw : flaws) {
    if (flaw < 0) continue;
    const char* const kind = std::isnan(from[flaw])   ? "a NaN"
                             : std::isinf(from[flaw]) ? "an infinite"
                                                      : "too large a";
    throw InputError(
        fmt::format("{} has {} coordinate in the point at index {}", name, kind, first + flaw / 3));
  }
}

template <class Real>
Bounds<Real> bounds_of(const Points<Real>& points) {
  const auto count = static_cast<Index>(points.size());
  std::vector<Bounds<Real>> parts(ceil_div(count, chunk));
  for_each_chunk("metrikos::points::bounds", count, chunk, [&](Range range) {
    Bounds<Real> own = no_bounds<Real>();
    for (Index i = range.begin; i < range.end; ++i) include(own, points[i].x, points[i].x);
    parts[range.begin / chunk] = own;
  });
  Bounds<Real> all = no_bounds<Real>();
  for (const Bounds<Real>& part : parts) include(all, part.low, part.high);
  return all;
}

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, Points<Real> points, bool sorted)
    : sorted_(sorted), points_(std::move(points)), level_starts_{0}, host_{} {
  host_.size = static_cast<Index>(points_.size());
  if (sorted) sort_into_cells(points_);
  points_.resize(host_.cells() * cell_size);
  for (Index nodes = host_.cells(); level_starts_.size() == 1 || nodes > 1; nodes = ceil_div(nodes, fan)) {
    level_starts_.push_back(level_starts_.back() + ceil_div(nodes, fan));
  }
  boxes_.resize(level_starts_.back() * 6 * fan);
  host_ = {reinterpret_cast<const Real*>(points_.data()), boxes_.data(), level_starts_.data(), host_.size,
           static_cast<int>(level_starts_.size()) - 2};
  measure_boxes();
  coordinates_ = to_device(space, "cells", host_.coordinates, 3 * static_cast<Index>(points_.size()));
  device_boxes_ = to_device(space, "boxes", boxes_.data(), static_cast<Index>(boxes_.size()));
  device_starts_ = to_device(space, "levels", level_starts_.data(), static_cast<Index>(level_starts_.size()));
}

/// It also turns each cell from triples into three rows, in place.
template <class Real>
void Cells<Real>::measure_boxes() {
  const auto store = [&](int level, Index node, const Bounds<Real>& bounds) {
    Real* const box = boxes_.data() + (host_.box(level, node) - host_.boxes);
    for (Index axis = 0; axis < 3; ++axis) {
      box[axis * fan] = bounds.low[axis];
      box[(3 + axis) * fan] = bounds.high[axis];
    }
  };
  for_each_chunk("metrikos::points::boxes", host_.cells(), chunk / cell_size, [&](Range cells) {
    for (Index cell = cells.begin; cell < cells.end; ++cell) {
      Point<Real>* const own = points_.data() + cell * cell_size;
      const Index count = host_.points_in({cell, cell + 1});
      Bounds<Real> bounds = no_bounds<Real>();
      Real rows[3][cell_size];
      for (Index i = 0; i < cell_size; ++i) {
        if (i < count) include(bounds, own[i].x, own[i].x);
        for (int axis = 0; axis < 3; ++axis)
          rows[axis][i] = i < count ? own[i].x[axis] : static_cast<Real>(infinity);
      }
      std::memcpy(static_cast<void*>(own), rows, sizeof rows);
      store(0, cell, bounds);
    }
  });
  Index below = host_.cells();
  for (int level = 1; level <= host_.top; ++level, below = ceil_div(below, fan)) {
    for (Index node = 0; node * fan < below; ++node) {
      Bounds<Real> bounds = no_bounds<Real>();
      for (Index child = node * fan; child < lesser(below, (node + 1) * fan); ++child) {
        const Bounds<Real> own = host_.bounds(level - 1, child);
        include(bounds, own.low, own.high);
      }
      store(level, node, bounds);
    }
  }
}

#define METRIKOS_INSTANTIATE(Real)                                                               \
  template class Cells<Real>;                                                                    \
  template void admit(const Plan&, const Real*, Point<Real>*, Index, const std::string&, Index); \
  template Bounds<Real> bounds_of(const Points<Real>&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::points
