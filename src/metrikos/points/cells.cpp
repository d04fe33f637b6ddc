#include "metrikos/points/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/isa.hpp"
#include "metrikos/points/cpu/split.hpp"
#include "metrikos/points/device/admit.hpp"
#include "metrikos/points/device/build.hpp"

namespace metrikos::points {
namespace {

constexpr Index chunk = 1 << 15;

template <class Body>
void for_each_chunk(const ExecutionSpace& space, const char* label, Index count, Index size, const Body& body) {
  for_each_on_host(space, label, ceil_div(count, size), [&](Index k) {
    body(Range{k * size, lesser(count, (k + 1) * size)});
  });
}

[[noreturn]] void refuse(const std::string& name, double flaw, Index point) {
  const char* const kind = std::isnan(flaw) ? "a NaN" : std::isinf(flaw) ? "an infinite" : "too large a";
  throw InputError(fmt::format("{} has {} coordinate in the point at index {}", name, kind, point));
}

/// Splits level by level until every thread has several parts to finish alone.
template <class Real>
void sort_into_cells(const ExecutionSpace& space, Points<Real>& points) {
  const auto size = static_cast<Index>(points.size());
  const Index small = greater<Index>(4096, size / (Index{8} * host_threads(space)));
  for (std::vector<Range> parts = {{0, size}}; !parts.empty();) {
    std::vector<Index> lower(parts.size());
    for_each_on_host(space, "metrikos::points::sort", static_cast<Index>(parts.size()), [&](Index k) {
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
void admit(const ExecutionSpace& space, const Plan& plan, const Coordinates<Real>& from, Point<Real>* to,
           const std::string& name, Index first) {
  std::vector<Index> flaws(ceil_div(from.size, chunk), -1);
  for_each_chunk(space, "metrikos::points::admit", from.size, chunk, [&](Range own) {
    const Sides sides = plan.box.value_or(Sides{});
    for (Index i = own.begin; i < own.end; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const Real x = from(i, axis);
        if (!is_admissible(x)) {
          flaws[own.begin / chunk] = 3 * i + axis;
          return;
        }
        to[i].x[axis] = wrapped(x, static_cast<Real>(sides[axis]));
      }
    }
  });
  for (const Index flaw : flaws) {
    if (flaw >= 0) refuse(name, from(flaw / 3, static_cast<int>(flaw % 3)), first + flaw / 3);
  }
}

template <class Real>
void admit(const Plan& plan, const Real* from, Point<Real>* to, Index count, const std::string& name,
           Index first) {
  admit(ExecutionSpace(), plan, Coordinates<Real>{from, count}, to, name, first);
}

template <class Real>
Resident<Real> admit_resident(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                              const Plan& plan, const Coordinates<Real>& from, const std::string& name,
                              Index first) {
  const View<Real> xyz = workspace.get<Real>(label, 3 * from.size);
  Resident<Real> resident{xyz, no_bounds<Real>(), simt::all_key_bits<Real>};
  if (from.size == 0) return resident;
  const simt::Survey survey = simt::admit(space, workspace, plan, from, xyz.data());
  const auto [flaw, value] = std::min({std::pair(survey.first_nan, not_a_number),
                                       {survey.first_infinite, infinity},
                                       {survey.first_too_large, largest_coordinate<Real>}},
                                      [](const auto& a, const auto& b) { return a.first < b.first; });
  if (flaw != simt::Survey::none) refuse(name, value, first + static_cast<Index>(flaw / 3));
  for (int axis = 0; axis < 3; ++axis) {
    resident.bounds.low[axis] = static_cast<Real>(from_ordered_bits(survey.low[axis]));
    resident.bounds.high[axis] = static_cast<Real>(-from_ordered_bits(survey.negated_high[axis]));
  }
  resident.key_bits = simt::key_bits_for(plan, resident.bounds);
  return resident;
}

template <class Real>
Bounds<Real> bounds_of(const ExecutionSpace& space, const Points<Real>& points) {
  const auto count = static_cast<Index>(points.size());
  std::vector<Bounds<Real>> parts(ceil_div(count, chunk));
  for_each_chunk(space, "metrikos::points::bounds", count, chunk, [&](Range range) {
    Bounds<Real> own = no_bounds<Real>();
    for (Index i = range.begin; i < range.end; ++i) include(own, points[i].x, points[i].x);
    parts[range.begin / chunk] = own;
  });
  Bounds<Real> all = no_bounds<Real>();
  for (const Bounds<Real>& part : parts) include(all, part.low, part.high);
  return all;
}

template <class Real>
Bounds<Real> bounds_of(const Points<Real>& points) {
  return bounds_of(ExecutionSpace(), points);
}

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, Points<Real> points, bool sorted)
    : space_(space), sorted_(sorted) {
  Workspace workspace;
  build(std::move(points), workspace, own_, "points");
  space.fence();
}

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, Points<Real> points, bool sorted, Workspace& workspace,
                   const std::string& label)
    : space_(space), sorted_(sorted) {
  build(std::move(points), workspace, workspace, label);
}

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, const Resident<Real>& points, bool sorted, Workspace& workspace,
                   const std::string& label)
    : space_(space),
      sorted_(sorted),
      device_(simt::build_tree(space, workspace, points.xyz, sorted ? points.key_bits : 0, workspace, label)) {}

template <class Real>
void Cells<Real>::build(Points<Real> points, Workspace& workspace, Workspace& home, const std::string& label) {
  if (on_gpu || current_isa() == Isa::simt) {
    const View<const Real> xyz =
        workspace.upload(space_, "points::uploaded", reinterpret_cast<const Real*>(points.data()),
                         3 * static_cast<Index>(points.size()));
    device_ = simt::build_tree(space_, workspace, xyz, sorted_ ? simt::all_key_bits<Real> : 0, home, label);
  } else {
    points_ = std::move(points);
    build_on_host();
    device_ = host_;
  }
}

template <class Real>
const Tree<Real>& Cells<Real>::host() const {
  if (!on_gpu) return device_;
  std::call_once(downloaded_, [&] {
    size_host_arrays(device_.size);
    const auto copy = [&](Real* to, const Real* from, std::size_t count) {
      device::copy(space_, HostView<Real>(to, count), View<const Real>(from, count));
    };
    copy(reinterpret_cast<Real*>(points_.data()), device_.coordinates, 3 * points_.size());
    copy(boxes_.data(), device_.boxes, boxes_.size());
    space_.fence();
  });
  return host_;
}

template <class Real>
void Cells<Real>::size_host_arrays(Index size) const {
  const Index cells = ceil_div(size, cell_size);
  const int top = lay_out_levels(cells, level_starts_.data());
  points_.resize(cells * cell_size);
  boxes_.resize(level_starts_.at(top + 1) * 6 * fan);
  host_ = {reinterpret_cast<const Real*>(points_.data()), boxes_.data(), level_starts_.data(), size, top};
}

/// Each cell is turned from triples into three rows in place, so the points are never held twice.
template <class Real>
void Cells<Real>::build_on_host() {
  if (sorted_) sort_into_cells(space_, points_);
  size_host_arrays(static_cast<Index>(points_.size()));
  const auto store = [&](int level, Index node, const Bounds<Real>& bounds) {
    Real* const box = boxes_.data() + (host_.box(level, node) - host_.boxes);
    for (Index axis = 0; axis < 3; ++axis) {
      box[axis * fan] = bounds.low[axis];
      box[(3 + axis) * fan] = bounds.high[axis];
    }
  };
  for_each_chunk(space_, "metrikos::points::boxes", host_.cells(), chunk / cell_size, [&](Range cells) {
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

#define METRIKOS_INSTANTIATE(Real)                                                                           \
  template class Cells<Real>;                                                                                \
  template void admit(const Plan&, const Real*, Point<Real>*, Index, const std::string&, Index);             \
  template void admit(const ExecutionSpace&, const Plan&, const Coordinates<Real>&, Point<Real>*,            \
                      const std::string&, Index);                                                            \
  template Resident<Real> admit_resident(const ExecutionSpace&, Workspace&, const std::string&, const Plan&, \
                                         const Coordinates<Real>&, const std::string&, Index);               \
  template Bounds<Real> bounds_of(const ExecutionSpace&, const Points<Real>&);                               \
  template Bounds<Real> bounds_of(const Points<Real>&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::points
