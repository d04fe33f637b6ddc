// Sorts points into cells on the host's threads.
#include "metrikos/points/backend.hpp"
#include "metrikos/points/chunks.hpp"
#include "metrikos/points/cpu/split.hpp"

namespace metrikos::points::cpu {
namespace {

template <class Real>
class CpuCells : public Cells<Real> {
 public:
  CpuCells(const ExecutionSpace& space, PointSet<Real> set, const Sorting& sorting)
      : Cells<Real>(sorting.sorted),
        space_(space),
        sorting_(sorting),
        arrays_{std::move(set.points), {}, std::move(set.weights)} {
    build();
  }

 private:
  using Cells<Real>::tree_;

  /// Splits level by level until every thread has several parts to finish alone.
  void sort() {
    const auto size = static_cast<Index>(arrays_.points.size());
    double* const weights = arrays_.weights.empty() ? nullptr : arrays_.weights.data();
    if (sorting_.is_task) return split_into_cells(arrays_.points.data(), size, weights, sorting_.grain);
    const Index small = greater(greater<Index>(4096, sorting_.grain), size / (Index{8} * host_threads(space_)));
    for (std::vector<Range> parts = {{0, size}}; !parts.empty();) {
      std::vector<Index> lower(parts.size());
      for_each_on_host(space_, "metrikos::points::sort", static_cast<Index>(parts.size()), [&](Index k) {
        Point<Real>* const points = arrays_.points.data() + parts[k].begin;
        double* const part_weights = weights_from(weights, parts[k].begin);
        if (parts[k].size() <= small)
          return split_into_cells(points, parts[k].size(), part_weights, sorting_.grain);
        lower[k] = split_once(points, parts[k].size(), part_weights);
      });
      std::vector<Range> halves;
      for (std::size_t k = 0; k < parts.size(); ++k) {
        const Index middle = parts[k].begin + lower[k];
        if (lower[k] > 0) halves.insert(halves.end(), {{parts[k].begin, middle}, {middle, parts[k].end}});
      }
      parts = halves;
    }
  }

  void store_box(int level, Index node, const Bounds<Real>& bounds, double weight) {
    Real* const box = arrays_.boxes.data() + (tree_.box(level, node) - tree_.boxes);
    for (Index axis = 0; axis < 3; ++axis) {
      box[axis * fan] = bounds.low[axis];
      box[(3 + axis) * fan] = bounds.high[axis];
    }
    if (!arrays_.totals.empty()) arrays_.totals[&tree_.total(level, node) - tree_.totals] = weight;
  }

  /// Transposes the cell from array-of-structs to struct-of-arrays in place, so the points are never held
  /// twice.
  void fill_cell(Index cell) {
    Point<Real>* const points = arrays_.points.data() + cell * cell_size;
    const Index count = tree_.points_in({cell, cell + 1});
    Bounds<Real> bounds = no_bounds<Real>();
    Real rows[3][cell_size];
    for (Index i = 0; i < cell_size; ++i) {
      if (i < count) include(bounds, points[i].x, points[i].x);
      for (int axis = 0; axis < 3; ++axis)
        rows[axis][i] = i < count ? points[i].x[axis] : static_cast<Real>(infinity);
    }
    std::memcpy(static_cast<void*>(points), rows, sizeof rows);
    double weight = 0;
    for (Index i = 0; i < count && !arrays_.weights.empty(); ++i)
      weight += arrays_.weights[cell * cell_size + i];
    store_box(0, cell, bounds, weight);
  }

  void build() {
    if (sorting_.sorted) sort();
    tree_ = arrays_.lay_out(static_cast<Index>(arrays_.points.size()), !arrays_.weights.empty());
    tree_.step = lattice_step(arrays_.points.data(), tree_.size);
    const auto fill = [&](Range cells) {
      for (Index cell = cells.begin; cell < cells.end; ++cell) fill_cell(cell);
    };
    sorting_.is_task
        ? fill({0, tree_.cells()})
        : for_each_chunk(space_, "metrikos::points::boxes", tree_.cells(), chunk / cell_size, fill);
    Index below = tree_.cells();
    for (int level = 1; level <= tree_.top; ++level, below = ceil_div(below, fan)) {
      for (Index node = 0; node * fan < below; ++node) {
        Bounds<Real> bounds = no_bounds<Real>();
        double weight = 0;
        for (Index child = node * fan; child < lesser(below, (node + 1) * fan); ++child) {
          const Bounds<Real> box = tree_.bounds(level - 1, child);
          include(bounds, box.low, box.high);
          weight += arrays_.totals.empty() ? 0 : tree_.total(level - 1, child);
        }
        store_box(level, node, bounds, weight);
      }
    }
  }

  ExecutionSpace space_;
  Sorting sorting_;
  HostTree<Real> arrays_;
};

}  // namespace

template <class Real>
std::unique_ptr<Cells<Real>> make_cells(const Context& context, PointSet<Real> set, const Sorting& sorting,
                                        const std::string& /*label*/) {
  return std::make_unique<CpuCells<Real>>(context.space, std::move(set), sorting);
}

template std::unique_ptr<Cells<float>> make_cells(const Context&, PointSet<float>, const Sorting&,
                                                  const std::string&);
template std::unique_ptr<Cells<double>> make_cells(const Context&, PointSet<double>, const Sorting&,
                                                   const std::string&);

}  // namespace metrikos::points::cpu
