// Launches the device's kernels for a count.
#include "metrikos/points/backend.hpp"

#include "metrikos/core/gather.hpp"
#include "metrikos/points/device/cells.hpp"
#include "metrikos/points/device/count.hpp"
#include "metrikos/points/device/grid_count.hpp"
#include "metrikos/points/validate.hpp"

namespace metrikos::points::device {
namespace {

template <class Real>
class DeviceCounter : public Counter<Real> {
 public:
  DeviceCounter(const Context& context, const Plan& plan)
      : Counter<Real>(context, plan), next_item_(context.workspace.get<unsigned>("points::next_item", 1)) {
    const auto upload = [&](const std::string& label, const auto& list) {
      return context.workspace.upload(context.space, "points::" + label, list).data();
    };
    if (const GridTable* const table = this->grid_.get()) {
      resident_grid_ = table->grid;
      resident_grid_.rows.entries = upload("row_entries", table->rows.entries);
      resident_grid_.rows.limits = upload("row_limits", table->rows.limits);
      resident_grid_.columns.entries = upload("column_entries", table->columns.entries);
      resident_grid_.columns.limits = upload("column_limits", table->columns.limits);
      return;
    }
    const QuickTable quick = quick_table(this->table_);
    quick_ = quick.bins;
    quick_entries_ = upload("quick_entries", quick.entries);
    bins_ = this->table_.bins();
    bins_.limits = upload("limits", this->table_.limits);
    bins_.guesses = upload("guesses", this->table_.guesses);
  }

 private:
  using Schedule = typename Counter<Real>::Schedule;

  /// The larger set tends to have the smaller boxes, which filter out more points.
  void orient(TreePair<Real>& pair) const override {
    if (pair.a->tree().size < pair.b->tree().size) std::swap(pair.a, pair.b);
  }

  void count(const Schedule& schedule, Range cells) override {
    this->for_each_task(schedule, cells, bins_, [&](const TreePair<Real>& pair, const Task<Real>& task) {
      launch(schedule.label(), pair, task);
    });
    this->space_.fence();
  }

  Totals totals_from(Index block) const {
    return {this->counts_.data() + block,
            size_of(this->weights_) > 0 ? this->weights_.data() + block : nullptr};
  }

  /// With patches it counts in the spare block, and then moves that to the pair's blocks.
  void launch(const char* label, const TreePair<Real>& pair, const Task<Real>& task) const {
    const Index block = pair.patch_a < 0 ? 0 : (this->patches_ + 1) * this->slots_;
    if (!this->grid_) {
      device::count(this->space_, label, this->norm_, task, this->table_, quick_, quick_entries_, next_item_,
                    totals_from(block).pairs);
    } else if constexpr (std::is_same_v<Real, double>) {
      count_grid(this->space_, label, task, resident_grid_, next_item_, totals_from(block));
    }
    if (block == 0) return;
    const std::array<Index, 3> to = this->blocks_of(pair);
    simt::for_each(this->space_, "metrikos::points::fold", this->slots_,
                   Fold{totals_from(0), block, {to[0], to[1], to[2]}});
  }

  View<unsigned> next_item_;
  Grid resident_grid_{};
  Bins<Real> bins_{};
  QuickBins quick_{};
  const unsigned* quick_entries_ = nullptr;
};

template <class Real>
std::unique_ptr<Counter<Real>> make_counter(const Context& context, const Plan& plan) {
  return std::make_unique<DeviceCounter<Real>>(context, plan);
}

template <class Real>
std::unique_ptr<Cells<Real>> make_cells(const Context& context, PointSet<Real> set, const Sorting& sorting,
                                        const std::string& label) {
  const View<const Real> xyz = context.workspace.upload(
      context.space, "points::uploaded", reinterpret_cast<const Real*>(set.points.data()), 3 * set.size());
  const double* const weights =
      set.weights.empty()
          ? nullptr
          : context.workspace.upload(context.space, "points::uploaded_weights", set.weights).data();
  return std::make_unique<DeviceCells<Real>>(context, xyz, weights, sorting.sorted ? all_key_bits<Real> : 0,
                                             label);
}

template <class Real>
Resident<Real> validated(const Context& context, const Plan& plan, const PointFrame& frame,
                         const std::string& label) {
  const Arrays& arrays = frame.resident.value();
  const auto validate_as = [&](auto stored) {
    return validate_resident<Real>(context.space, context.workspace, label, plan,
                                   coordinates_of<decltype(stored)>(context, arrays.points, plan.axes),
                                   frame.name);
  };
  Resident<Real> set =
      arrays.points.element == element_type_of<float> ? validate_as(float{}) : validate_as(Real{});
  if (arrays.weights) {
    const View<const double> weights =
        gathered<double>(context.space, context.workspace, label + " given weights", *arrays.weights);
    check_resident_weights(context.space, context.workspace, weights, frame.weights_name);
    set.weights = weights.data();
  } else if (plan.weighted) {
    const View<double> ones = context.workspace.get<double>("points::ones", frame.size);
    simt::fill(context.space, ones, 1);
    set.weights = ones.data();
  }
  return set;
}

template <class Real>
void count_resident(const Context& context, const Plan& plan, const PointFrames& frames,
                    Counter<Real>& counter) {
  const std::array<std::string, 2> labels = {"points::first", "points::second"};
  std::vector<Resident<Real>> sets;
  double points = 0;
  for (std::size_t k = 0; k < frames.size(); ++k) {
    sets.push_back(validated<Real>(context, plan, *frames[k], labels.at(k)));
    points += static_cast<double>(frames[k]->size);
  }
  // A GPU counts this many pairs in the time that it takes to sort the points.
  const bool are_few = plan.kernel == Kernel::automatic && padded_pairs(frames) < 3e8 + 1e3 * points;
  const bool sorted =
      !are_few && (prefers_cells(plan, sets[0].bounds) || prefers_cells(plan, sets.back().bounds));
  std::vector<std::unique_ptr<Cells<Real>>> cells;
  for (std::size_t k = 0; k < sets.size(); ++k)
    cells.push_back(std::make_unique<DeviceCells<Real>>(context, sets[k].xyz, sets[k].weights,
                                                        sorted ? sets[k].key_bits : 0, labels.at(k)));
  if (frames[0]->size > 0 && frames.back()->size > 0) counter.add({{cells[0].get(), cells.back().get()}});
}

}  // namespace

template <class Real>
const Backend<Real>& backend() {
  static constexpr Backend<Real> functions = {make_cells<Real>, false, make_counter<Real>,
                                              count_resident<Real>};
  return functions;
}

template const Backend<float>& backend();
template const Backend<double>& backend();

}  // namespace metrikos::points::device
