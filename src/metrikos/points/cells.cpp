#include "metrikos/points/cells.hpp"

#include "metrikos/core/isa.hpp"
#include "metrikos/points/chunks.hpp"
#include "metrikos/points/cpu/split.hpp"
#include "metrikos/points/device/build.hpp"

namespace metrikos::points {

bool counts_on_device() { return on_gpu || current_isa() == Isa::simt; }

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, Points<Real> points, bool sorted)
    : space_(space), sorting_{sorted} {
  Workspace workspace;
  build({std::move(points)}, workspace, own_, "points");
  space.fence();
}

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, PointSet<Real> set, const Sorting& sorting,
                   Workspace& workspace, const std::string& label)
    : space_(space), sorting_(sorting) {
  build(std::move(set), workspace, workspace, label);
}

template <class Real>
Cells<Real>::Cells(const ExecutionSpace& space, const Resident<Real>& points, bool sorted, Workspace& workspace,
                   const std::string& label)
    : space_(space),
      sorting_{sorted},
      device_(simt::build_tree(space, workspace, points.xyz, points.weights, sorted ? points.key_bits : 0,
                               workspace, label)) {}

template <class Real>
void Cells<Real>::build(PointSet<Real> set, Workspace& workspace, Workspace& home, const std::string& label) {
  if (counts_on_device()) {
    const View<const Real> xyz = workspace.upload(
        space_, "points::uploaded", reinterpret_cast<const Real*>(set.points.data()), 3 * set.size());
    const double* const weights =
        set.weights.empty() ? nullptr
                            : workspace.upload(space_, "points::uploaded_weights", set.weights).data();
    device_ = simt::build_tree(space_, workspace, xyz, weights, is_sorted() ? simt::all_key_bits<Real> : 0,
                               home, label);
  } else {
    points_ = std::move(set.points);
    weights_ = std::move(set.weights);
    build_on_host();
    device_ = host_;
  }
}

template <class Real>
const Tree<Real>& Cells<Real>::host() const {
  if (!on_gpu) return device_;
  std::call_once(downloaded_, [&] {
    size_host_arrays(device_.size, device_.weights != nullptr);
    const auto copy = [&](auto* to, auto* from, std::size_t count) {
      using T = std::remove_pointer_t<decltype(to)>;
      device::copy(space_, HostView<T>(to, count), View<const T>(from, count));
    };
    copy(reinterpret_cast<Real*>(points_.data()), device_.coordinates, 3 * points_.size());
    copy(boxes_.data(), device_.boxes, boxes_.size());
    copy(weights_.data(), device_.weights, weights_.size());
    copy(totals_.data(), device_.totals, totals_.size());
    space_.fence();
  });
  return host_;
}

template <class Real>
void Cells<Real>::size_host_arrays(Index size, bool weighted) const {
  const Index cells = ceil_div(size, cell_size);
  const int top = lay_out_levels(cells, level_starts_.data());
  points_.resize(cells * cell_size);
  boxes_.resize(level_starts_.at(top + 1) * 6 * fan);
  host_ = {reinterpret_cast<const Real*>(points_.data()), boxes_.data(), level_starts_.data(), size, top};
  if (!weighted) return;
  weights_.resize(points_.size());
  totals_.resize(level_starts_.at(top + 1) * fan);
  host_.weights = weights_.data();
  host_.totals = totals_.data();
}

/// Splits level by level until every thread has several parts to finish alone.
template <class Real>
void Cells<Real>::sort_on_host() {
  const auto size = static_cast<Index>(points_.size());
  double* const weights = weights_.empty() ? nullptr : weights_.data();
  if (sorting_.is_task) return split_into_cells(points_.data(), size, weights, sorting_.grain);
  const Index small = greater(greater<Index>(4096, sorting_.grain), size / (Index{8} * host_threads(space_)));
  for (std::vector<Range> parts = {{0, size}}; !parts.empty();) {
    std::vector<Index> lower(parts.size());
    for_each_on_host(space_, "metrikos::points::sort", static_cast<Index>(parts.size()), [&](Index k) {
      Point<Real>* const points = points_.data() + parts[k].begin;
      double* const own = weights_from(weights, parts[k].begin);
      if (parts[k].size() <= small) return split_into_cells(points, parts[k].size(), own, sorting_.grain);
      lower[k] = split_once(points, parts[k].size(), own);
    });
    std::vector<Range> halves;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Index middle = parts[k].begin + lower[k];
      if (lower[k] > 0) halves.insert(halves.end(), {{parts[k].begin, middle}, {middle, parts[k].end}});
    }
    parts = halves;
  }
}

template <class Real>
void Cells<Real>::store_box(int level, Index node, const Bounds<Real>& bounds, double weight) {
  Real* const box = boxes_.data() + (host_.box(level, node) - host_.boxes);
  for (Index axis = 0; axis < 3; ++axis) {
    box[axis * fan] = bounds.low[axis];
    box[(3 + axis) * fan] = bounds.high[axis];
  }
  if (!totals_.empty()) totals_[&host_.total(level, node) - host_.totals] = weight;
}

/// The cell is turned from triples into three rows in place, so the points are never held twice.
template <class Real>
void Cells<Real>::fill_cell(Index cell) {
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
  double weight = 0;
  for (Index i = 0; i < count && !weights_.empty(); ++i) weight += weights_[cell * cell_size + i];
  store_box(0, cell, bounds, weight);
}

template <class Real>
void Cells<Real>::build_on_host() {
  if (is_sorted()) sort_on_host();
  size_host_arrays(static_cast<Index>(points_.size()), !weights_.empty());
  const auto fill = [&](Range cells) {
    for (Index cell = cells.begin; cell < cells.end; ++cell) fill_cell(cell);
  };
  sorting_.is_task ? fill({0, host_.cells()})
                   : for_each_chunk(space_, "metrikos::points::boxes", host_.cells(), chunk / cell_size, fill);
  Index below = host_.cells();
  for (int level = 1; level <= host_.top; ++level, below = ceil_div(below, fan)) {
    for (Index node = 0; node * fan < below; ++node) {
      Bounds<Real> bounds = no_bounds<Real>();
      double weight = 0;
      for (Index child = node * fan; child < lesser(below, (node + 1) * fan); ++child) {
        const Bounds<Real> own = host_.bounds(level - 1, child);
        include(bounds, own.low, own.high);
        weight += totals_.empty() ? 0 : host_.total(level - 1, child);
      }
      store_box(level, node, bounds, weight);
    }
  }
}

template class Cells<float>;
template class Cells<double>;

}  // namespace metrikos::points
