#include "metrikos/points/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/points/cpu/count.hpp"
#include "metrikos/points/device/count.hpp"

namespace metrikos::points {
namespace {

const char* label_of(Kernel kernel) {
  return kernel == Kernel::cells ? "metrikos::points::cells" : "metrikos::points::all_pairs";
}

template <class V>
Coordinates<typename V::non_const_value_type> triples(const V& xyz, const std::string& name) {
  if (size_of(xyz) % 3 != 0)
    throw InputError(fmt::format("{} has {} coordinates, not triples", name, size_of(xyz)));
  return {xyz.data(), size_of(xyz) / 3};
}

/// A GPU counts this many pairs in the time that it takes to sort the points.
double pairs_worth_a_sort(Index points) { return 3e8 + 1e3 * static_cast<double>(points); }

template <class Real>
void add_on_device(const ExecutionSpace& space, Workspace& workspace, const Plan& plan,
                   const Coordinates<Real>& a, const std::optional<Coordinates<Real>>& b,
                   Counter<Real>& counter) {
  const Coordinates<Real> other = b.value_or(Coordinates<Real>());
  const Resident<Real> first = admit_resident(space, workspace, "points::first", plan, a, "points");
  const Resident<Real> second = admit_resident(space, workspace, "points::second", plan, other, "points2");
  const double pairs = b ? static_cast<double>(a.size) * static_cast<double>(other.size) : pairs_among(a.size);
  const bool few = plan.kernel == Kernel::automatic && pairs < pairs_worth_a_sort(a.size + other.size);
  const bool sorted = !few && (prefers_cells(plan, first.bounds) || (b && prefers_cells(plan, second.bounds)));
  const Cells<Real> own(space, first, sorted, workspace, "points::first");
  const Cells<Real> others(space, second, sorted, workspace, "points::second");
  counter.add(own, b ? others : own);
}

template <class Real>
void add_on_host(const ExecutionSpace& space, const Plan& plan, const Coordinates<Real>& a,
                 const std::optional<Coordinates<Real>>& b, Counter<Real>& counter) {
  Points<Real> first = allocate_points<Real>(a.size), second = allocate_points<Real>(b ? b->size : 0);
  admit(space, plan, a, first.data(), "points");
  if (b) admit(space, plan, *b, second.data(), "points2");
  const bool sorted =
      prefers_cells(plan, bounds_of(space, first)) || (b && prefers_cells(plan, bounds_of(space, second)));
  const Cells<Real> own(space, std::move(first), sorted), others(space, std::move(second), sorted);
  counter.add(own, b ? others : own);
}

}  // namespace

template <class Real>
Counter<Real>::Counter(const ExecutionSpace& space, const Plan& plan)
    : space_(space), norm_(plan.norm), own_(std::make_shared<Workspace>()), table_(plan) {
  prepare(plan, *own_);
}

template <class Real>
Counter<Real>::Counter(const ExecutionSpace& space, const Plan& plan, Workspace& workspace)
    : space_(space), norm_(plan.norm), table_(plan) {
  prepare(plan, workspace);
}

template <class Real>
void Counter<Real>::prepare(const Plan& plan, Workspace& workspace) {
  for (int axis = 0; axis < 3; ++axis)
    sides_[axis] = static_cast<Real>(plan.box ? plan.box->at(axis) : infinity);
  slots_ = workspace.get<unsigned long long>("points::slots", static_cast<Index>(table_.limits.size()));
  device::fill(space_, slots_, 0);
  if (current_isa() != Isa::simt) return;
  const simt::QuickTable quick = simt::quick_table(table_);
  quick_ = quick.bins;
  quick_entries_ = workspace.upload(space_, "points::quick_entries", quick.entries);
  limits_ = workspace.upload(space_, "points::limits", table_.limits);
  guesses_ = workspace.upload(space_, "points::guesses", table_.guesses);
  next_item_ = workspace.get<unsigned>("points::next_item", 1);
}

template <class Real>
void Counter<Real>::add(const Cells<Real>& a, const Cells<Real>& b, Index first, Index stride,
                        const Progress& progress) {
  if (b.device().size == 0) return;
  Task<Real> task{a.device(), b.device(), &a == &b,      first,
                  stride,     0,          table_.bins(), {sides_[0], sides_[1], sides_[2]}};
  const bool is_simt = size_of(next_item_) > 0;  // as it was when the Counter was made
  if (is_simt) {
    task.bins.limits = limits_.data();
    task.bins.guesses = guesses_.data();
    // The larger set tends to have the smaller boxes, which filter out more points.
    if (first == 0 && stride == 1 && task.a.size < task.b.size && task.a.size > 0) std::swap(task.a, task.b);
  }
  const Kernel kernel = a.is_sorted() && b.is_sorted() ? Kernel::cells : Kernel::all_pairs;
  const Index total = ceil_div(greater<Index>(task.a.cells() - first, 0), stride);
  // With progress to report, launches grow until they take long enough for their ragged ends not to matter.
  Index size = progress ? greater<Index>(space_.concurrency(), 16) : total;
  for (Index done = 0; done < total; done += task.count) {
    task.first = first + done * stride;
    task.count = lesser(size, total - done);
    const Stopwatch watch;
    if (is_simt) {
      simt::count(space_, label_of(kernel), norm_, task, table_, quick_, quick_entries_.data(), next_item_,
                  slots_.data());
    } else {
      launch_cpu(task, kernel);
    }
    space_.fence();
    if (watch.seconds() < 0.25) size *= 4;
    const double left = 1 - static_cast<double>(done + task.count) / static_cast<double>(total);
    if (progress) progress(1 - (task.same && kernel == Kernel::all_pairs ? left * left : left));
  }
}

template <class Real>
void Counter<Real>::launch_cpu(const Task<Real>& task, Kernel kernel) {
  const CountFunction<Real> count = count_function<Real>(norm_, kernel);
  const Index each = ceil_div(task.count, Index{64} * host_threads(space_));
  unsigned long long* const all = slots_.data();
  for_each_on_host(space_, label_of(kernel), ceil_div(task.count, each), [&](Index part) {
    std::vector<Index> own(table_.limits.size());
    count(task, {part * each, lesser(task.count, (part + 1) * each)}, own.data());
    for (std::size_t slot = 0; slot < own.size(); ++slot) {
      if (own[slot] != 0) Kokkos::atomic_add(all + slot, static_cast<unsigned long long>(own[slot]));
    }
  });
}

template <class Real>
Counts Counter<Real>::counts() const {
  const std::vector<unsigned long long> slots = download(space_, slots_);
  return {slots.begin() + 1, slots.end() - 1};
}

template <class Real>
bool Counter<Real>::can_meet(const Bounds<Real>& a, const Bounds<Real>& b) const {
  return a.low[0] <= a.high[0] && b.low[0] <= b.high[0] && with_norm(norm_, [&](auto norm) {
           return scalar::reach<decltype(norm)::value>(a.low, a.high, b.low, b.high, sides_).near <
                  table_.reach();
         });
}

/// Sorting pays when distant cells can be skipped, or when a pair of cells straddles few edges. Neither holds
/// for many bins that span the whole set.
template <class Real>
bool prefers_cells(const Plan& plan, const Bounds<Real>& bounds) {
  if (plan.kernel != Kernel::automatic) return plan.kernel == Kernel::cells;
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) widest = greater<double>(widest, bounds.high[axis] - bounds.low[axis]);
  return plan.edges.back() < widest || plan.edges.size() < 64;
}

template <class Real>
Counts count_pairs(const ExecutionSpace& space, Workspace& workspace, const Plan& plan,
                   const Coordinates<Real>& a, const std::optional<Coordinates<Real>>& b) {
  Counter<Real> counter(space, plan, workspace);
  if (on_gpu || current_isa() == Isa::simt) {
    add_on_device(space, workspace, plan, a, b, counter);
  } else {
    space.fence();
    // One thread counts so few pairs in about a millisecond.
    const double pairs =
        b ? static_cast<double>(a.size + 64) * static_cast<double>(b->size + 64) : pairs_among(a.size);
    const LimitedCalls limits(alone_if(pairs < 2e6));
    add_on_host(space, plan, a, b, counter);
  }
  return counter.counts();
}

template <class Real>
Counts pair_counts(const ExecutionSpace& space, const Plan& plan, View<const Real> a,
                   std::optional<View<const Real>> b) {
  Workspace workspace;
  const Coordinates<Real> first = triples(a, "points");
  return count_pairs(space, workspace, plan, first, b ? std::optional(triples(*b, "points2")) : std::nullopt);
}

template <class Real>
Counts pair_counts_of_host(const ExecutionSpace& space, const Plan& plan, HostView<const Real> a,
                           std::optional<HostView<const Real>> b) {
  const auto resident = [&](const HostView<const Real>& xyz) {
    return to_device(space, "points", xyz.data(), size_of(xyz));
  };
  return pair_counts<Real>(space, plan, resident(a), b ? std::optional(resident(*b)) : std::nullopt);
}

#define METRIKOS_INSTANTIATE(Real)                                                                      \
  template class Counter<Real>;                                                                         \
  template bool prefers_cells(const Plan&, const Bounds<Real>&);                                        \
  template Counts count_pairs(const ExecutionSpace&, Workspace&, const Plan&, const Coordinates<Real>&, \
                              const std::optional<Coordinates<Real>>&);                                 \
  template Counts pair_counts(const ExecutionSpace&, const Plan&, View<const Real>,                     \
                              std::optional<View<const Real>>);                                         \
  template Counts pair_counts_of_host(const ExecutionSpace&, const Plan&, HostView<const Real>,         \
                                      std::optional<HostView<const Real>>);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::points
