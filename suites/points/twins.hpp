// Calls the portable or the native pair counts. Each rank takes a slab of the grid of cells.
#pragma once

#include <algorithm>

#include "metrikos/bench/poison.hpp"
#include "metrikos/core/workspace.hpp"
#include "points/catalogue.hpp"
#include "points/cell_list.hpp"
#include "variants.hpp"

namespace metrikos::suites::cells {

/// A new norm has no portable kernel until Job::meet() has it.
inline bool has_twins(const points::Plan& plan) {
  return !plan.has_columns() && (plan.norm == Norm::l2 || plan.norm == Norm::l1 || plan.norm == Norm::max);
}

template <class Real>
class PairCounter {
 public:
  /// Collective. The catalogue must outlive this. The grid and the tables of bins are made here, and so not
  /// timed.
  PairCounter(const points::Plan& plan, const Catalogue<Real>& catalogue)
      : catalogue_(catalogue), is_weighted_(plan.weighted) {
    job_.norm = plan.norm;
    job_.bins = static_cast<int>(plan.bins());
    choose_grid(plan);
    make_tables(plan);
    if (world().size() == 1)
      take_points(reinterpret_cast<const Real*>(catalogue.own.data()), catalogue.weights.data(),
                  catalogue.size);
  }

  void poison() const {
    bench::poison(counts_);
    bench::poison(sums_);
  }

  /// Collective.
  points::Tally count(Twin twin, const Tuning& tuning, double& communication) {
    const ExecutionSpace space;
    if (world().size() > 1) {
      const Timed timed(communication);
      exchange();
    }
    job_.tuning = tuning;
    twin == Twin::portable ? portable::count_pairs(job_) : native::count_pairs(job_);
    const std::vector<unsigned long long> counts = download(space, counts_);
    points::Tally tally{{counts.begin(), counts.end()},
                        is_weighted_ ? download(space, sums_) : bench::Values()};
    const Timed timed(communication);
    world().all_sum(tally.counts);
    if (is_weighted_) world().all_sum(tally.weighted);
    return tally;
  }

 private:
  /// The 1st and 99th percentiles of this rank's points along an axis, so that outliers do not stretch the
  /// grid.
  std::pair<double, double> extent(int axis) const {
    std::vector<double> x;
    x.reserve(catalogue_.own.size());
    for (const points::Point<Real>& point : catalogue_.own) x.push_back(point.x[axis]);
    if (x.empty()) return {infinity, -infinity};
    const auto ranked = [&](std::size_t place) {
      std::nth_element(x.begin(), x.begin() + static_cast<Index>(place), x.end());
      return x[place];
    };
    return {ranked(x.size() / 100), ranked(x.size() - 1 - x.size() / 100)};
  }

  /// Cells are widened until there are no more of them than four for each point.
  void choose_grid(const points::Plan& plan) {
    Axis* const axes[] = {&job_.x, &job_.y, &job_.z};
    std::array<double, 3> sides{};
    for (int k = 0; k < 3; ++k) {
      const auto [low, high] = extent(k);
      axes[k]->period = plan.box ? plan.box->at(k) : infinity;
      axes[k]->low = plan.box ? 0 : world().all_min(low);
      sides.at(k) = plan.box ? axes[k]->period : world().all_max(high) - axes[k]->low;
    }
    double width = 1.0001 * plan.reach() / halo;  // with room for the rounding of a cell's index
    const auto along = [&](int k) { return greater(std::floor(sides.at(k) / width), 1.0); };
    while (along(0) * along(1) * along(2) > std::clamp(4 * static_cast<double>(catalogue_.size), 1.0, 1e9))
      width *= 1.1;
    for (int k = 0; k < 3; ++k) {
      axes[k]->cells = static_cast<int>(along(k));
      axes[k]->cells_per_length = along(k) / greater(sides.at(k), width);
    }
    job_.slab = slab_of(world().rank());
    job_.cells = job_.row_of(job_.slab.halo_end - job_.slab.first + job_.z.cells - job_.slab.top, 0);
  }

  /// A pair is counted by the owner of its lower layer. In a box, the first layers are near the last.
  Slab slab_of(int rank) const {
    const int layers = job_.z.cells;
    const auto start = [&](int own) { return static_cast<int>(ceil_div(Index{layers} * own, world().size())); };
    const int first = start(rank), own_end = start(rank + 1);
    if (first == own_end) return {first, first, first, layers};
    const int halo_end = lesser(own_end + halo, layers);
    return {first, own_end, halo_end,
            first < halo && job_.z.period < infinity ? greater(halo_end, layers - halo) : layers};
  }

  void make_tables(const points::Plan& plan) {
    std::vector<Real> limits;
    limits.reserve(plan.edges.size());
    for (const double edge : plan.edges)
      limits.push_back(static_cast<Real>(plan.norm == Norm::l2 ? edge * edge : edge));
    std::vector<int> lookup(lookup_size + 1);
    for (int part = 0; part <= lookup_size; ++part) {
      const double below = (part - 0.01) / lookup_size * limits.back();  // with room for the rounding of `part`
      lookup[part] =
          static_cast<int>(std::upper_bound(limits.begin() + 1, limits.end() - 1, below) - limits.begin() - 1);
    }
    job_.limits = workspace_.upload(ExecutionSpace(), "limits", limits).data();
    job_.lookup = workspace_.upload(ExecutionSpace(), "lookup", lookup).data();
    job_.counts = (counts_ = allocate<unsigned long long>("counts", job_.bins)).data();
    job_.sums = (sums_ = allocate<double>("sums", job_.bins)).data();
  }

  /// From the host.
  void take_points(const Real* xyz, const double* weights, Index size) {
    job_.size = static_cast<int>(size);
    job_.xyz = workspace_.upload(ExecutionSpace(), "points", xyz, 3 * size).data();
    job_.weights =
        is_weighted_ ? workspace_.upload(ExecutionSpace(), "weights", weights, size).data() : nullptr;
    job_.starts = workspace_.get<int>("starts", job_.cells + 1).data();
    job_.places = workspace_.get<int>("places", size).data();
    job_.sorted_x = workspace_.get<Real>("sorted", 3 * size).data();
    job_.sorted_y = job_.sorted_x + size, job_.sorted_z = job_.sorted_y + size;
    job_.sorted_weights = workspace_.get<double>("sorted weights", is_weighted_ ? size : 0).data();
  }

  /// Collective. Sends each point to the ranks whose slabs hold its layer.
  void exchange() {
    std::vector<std::vector<int>> holders(job_.z.cells);
    for (int rank = 0; rank < world().size(); ++rank) {
      const Slab slab = slab_of(rank);
      for (int layer = slab.first; layer < slab.halo_end; ++layer) holders[layer].push_back(rank);
      for (int layer = slab.top; layer < job_.z.cells; ++layer) holders[layer].push_back(rank);
    }
    const points::Points<Real>& own = catalogue_.own;
    std::vector<Index> counts(world().size()), next(world().size());
    for (const points::Point<Real>& point : own) {
      for (const int rank : holders[job_.z.cell_of(point.x[2])]) ++counts[rank];
    }
    std::exclusive_scan(counts.begin(), counts.end(), next.begin(), Index{0});
    std::vector<points::Point<Real>> sent(next.back() + counts.back());
    bench::Values weights(is_weighted_ ? sent.size() : 0);
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (const int rank : holders[job_.z.cell_of(own[i].x[2])]) {
        if (is_weighted_) weights[next[rank]] = catalogue_.weights[i];
        sent[next[rank]++] = own[i];
      }
    }
    sent = world().all_to_all(sent, counts);
    if (is_weighted_) weights = world().all_to_all(weights, counts);
    take_points(reinterpret_cast<const Real*>(sent.data()), weights.data(), static_cast<Index>(sent.size()));
  }

  const Catalogue<Real>& catalogue_;
  bool is_weighted_;
  Job<Real> job_{};
  Workspace workspace_;
  View<unsigned long long> counts_;
  View<double> sums_;
};

}  // namespace metrikos::suites::cells
