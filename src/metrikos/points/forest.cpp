#include "metrikos/points/forest.hpp"

#include <algorithm>
#include <utility>

#include "metrikos/points/backend.hpp"

namespace metrikos::points {
namespace {

/// A counting sort, in which each thread takes a run of the points.
template <class Real>
std::vector<PointSet<Real>> by_patch(const ExecutionSpace& space, const Plan& plan, PointSet<Real> set) {
  const Index runs = lesser<Index>(host_threads(space), ceil_div(set.size(), 1 << 16));
  std::vector<std::vector<Index>> places(runs, std::vector<Index>(plan.patches));
  const auto for_each_point = [&](const auto& body) {
    for_each_on_host(space, "metrikos::points::group", runs, [&](Index run) {
      for (Index i = set.size() * run / runs, end = set.size() * (run + 1) / runs; i < end; ++i)
        body(i, places[run][set.patches[i]]++);
    });
  };
  for_each_point([](Index /*i*/, Index /*place*/) {});
  std::vector<PointSet<Real>> parts;
  for (Index patch = 0; patch < plan.patches; ++patch) {
    Index size = 0;
    for (std::vector<Index>& counts : places) size += std::exchange(counts[patch], size);
    parts.push_back(PointSet<Real>::allocate(size, plan.weighted, false));
  }
  for_each_point([&](Index i, Index place) {
    PointSet<Real>& part = parts[set.patches[i]];
    part.points[place] = set.points[i];
    if (plan.weighted) part.weights[place] = set.weights[i];
  });
  return parts;
}

}  // namespace

template <class Real>
Forest<Real>::Forest(const Context& context, const Plan& plan, PointSet<Real> set, const Sorting& sorting,
                     const std::string& label)
    : size_(set.size()), sorted_(sorting.sorted) {
  if (size_ == 0) return;
  const ExecutionSpace& space = context.space;
  const Backend<Real>& backend = context.backend<Real>();
  if (plan.patches == 0) {
    patches_.push_back({-1, {}, backend.make_cells(context, std::move(set), sorting, label)});
    return;
  }
  std::vector<PointSet<Real>> parts = by_patch(space, plan, std::move(set));
  for (int number = 0; number < plan.patches; ++number) {
    if (parts[number].size() > 0) patches_.push_back({number, no_bounds<Real>(), nullptr});
  }
  // Threads take a patch each if that keeps them about evenly busy, and otherwise share every patch.
  Sorting each = sorting;
  each.is_task = backend.makes_cells_in_tasks && std::all_of(parts.begin(), parts.end(), [&](const auto& part) {
                   return part.size() * host_threads(space) < 4 * size_;
                 });
  const auto build = [&](Index k) {
    Patch& patch = patches_[k];
    PointSet<Real>& part = parts[patch.number];
    for (const Point<Real>& point : part.points) include(patch.bounds, point.x, point.x);
    patch.cells =
        backend.make_cells(context, std::move(part), each, label + "::" + std::to_string(patch.number));
  };
  const auto count = static_cast<Index>(patches_.size());
  if (each.is_task) for_each_on_host(space, "metrikos::points::sort", count, build);
  for (Index k = 0; k < count && !each.is_task; ++k) build(k);
}

template class Forest<float>;
template class Forest<double>;

}  // namespace metrikos::points
