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

template <class Real>
Points<Real> admitted(const Plan& plan, const HostView<const Real>& xyz, const std::string& name) {
  if (size_of(xyz) % 3 != 0)
    throw InputError(fmt::format("{} has {} coordinates, not triples", name, size_of(xyz)));
  Points<Real> points = allocate_points<Real>(size_of(xyz) / 3);
  admit(plan, xyz.data(), points.data(), size_of(xyz) / 3, name);
  return points;
}

}  // namespace

template <class Real>
Counter<Real>::Counter(const ExecutionSpace& space, const Plan& plan)
    : space_(space),
      norm_(plan.norm),
      sides_{},
      table_(plan),
      limits_(upload(space, "limits", table_.limits)),
      guesses_(upload(space, "guesses", table_.guesses)),
      slots_(upload(space, "slots", std::vector<unsigned long long>(table_.limits.size()))) {
  for (int axis = 0; axis < 3; ++axis)
    sides_[axis] = static_cast<Real>(plan.box ? plan.box->at(axis) : infinity);
}

template <class Real>
void Counter<Real>::add(const Cells<Real>& a, const Cells<Real>& b, Index first, Index stride,
                        const Progress& progress) {
  if (b.host().size == 0) return;
  Task<Real> task{a.device(), b.device(), &a == &b,      first,
                  stride,     0,          table_.bins(), {sides_[0], sides_[1], sides_[2]}};
  task.bins.limits = limits_.data();
  task.bins.guesses = guesses_.data();
  const Kernel kernel = a.is_sorted() && b.is_sorted() ? Kernel::cells : Kernel::all_pairs;
  const Index total = ceil_div(greater<Index>(task.a.cells() - first, 0), stride);
  // With progress to report, launches grow until they take long enough for their ragged ends not to matter.
  Index size = progress ? greater<Index>(space_.concurrency(), 16) : total;
  for (Index done = 0; done < total; done += task.count) {
    task.first = first + done * stride;
    task.count = lesser(size, total - done);
    const Stopwatch watch;
    current_isa() == Isa::simt ? launch_simt(task, kernel) : launch_cpu(task, kernel);
    space_.fence();
    if (watch.seconds() < 0.25) size *= 4;
    const double left = 1 - static_cast<double>(done + task.count) / static_cast<double>(total);
    if (progress) progress(1 - (task.same && kernel == Kernel::all_pairs ? left * left : left));
  }
}

template <class Real>
void Counter<Real>::launch_cpu(const Task<Real>& task, Kernel kernel) {
  const CountFunction<Real> count = count_function<Real>(norm_, kernel);
  const Index each = ceil_div(task.count, Index{64} * space_.concurrency());
  unsigned long long* const all = slots_.data();
  for_each_on_host(label_of(kernel), ceil_div(task.count, each), [&](Index part) {
    std::vector<Index> own(table_.limits.size());
    count(task, {part * each, lesser(task.count, (part + 1) * each)}, own.data());
    for (std::size_t slot = 0; slot < own.size(); ++slot) {
      if (own[slot] != 0) Kokkos::atomic_add(all + slot, static_cast<unsigned long long>(own[slot]));
    }
  });
}

template <class Real>
void Counter<Real>::launch_simt(const Task<Real>& task, Kernel kernel) {
  const simt::Layout<Real> layout(task.bins);
  const Index groups = ceil_div(task.count, simt::cells_per_team);
  const Index spans = kernel == Kernel::cells ? 1 : ceil_div(on_gpu ? 8192 : 16, groups);
  const Index span =
      std::clamp<Index>(ceil_div(task.b.cells(), spans), simt::cells_per_team, simt::longest_span);
  TeamPolicy policy(space_, static_cast<int>(groups * ceil_div(task.b.cells(), span)), simt_team_size(space_));
  policy.set_scratch_size(0, Kokkos::PerTeam(layout.bytes()));
  const auto launch = [&](auto norm, auto wraps, auto prunes) {
    using Functor = simt::Count<Real, decltype(norm)::value, decltype(wraps)::value, decltype(prunes)::value>;
    Kokkos::parallel_for(label_of(kernel), policy, Functor{task, layout, span, slots_});
  };
  const auto with_flag = [](bool flag, const auto& body) {
    flag ? body(std::true_type()) : body(std::false_type());
  };
  with_norm(norm_, [&](auto norm) {
    with_flag(sides_[0] < infinity, [&](auto wraps) {
      with_flag(kernel == Kernel::cells, [&](auto prunes) { launch(norm, wraps, prunes); });
    });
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

/// Cells pay for their sorting by pruning, or by straddling few edges. Many bins that span the set allow
/// neither.
template <class Real>
bool prefers_cells(const Plan& plan, const Bounds<Real>& bounds) {
  if (plan.kernel != Kernel::automatic) return plan.kernel == Kernel::cells;
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) widest = greater<double>(widest, bounds.high[axis] - bounds.low[axis]);
  return plan.edges.back() < widest || plan.edges.size() < 64;
}

template <class Real>
Counts pair_counts_of_host(const ExecutionSpace& space, const Plan& plan, HostView<const Real> a,
                           std::optional<HostView<const Real>> b) {
  Counter<Real> counter(space, plan);
  Points<Real> first = admitted(plan, a, "points"), second = b ? admitted(plan, *b, "points2") : Points<Real>();
  const bool sorted = prefers_cells(plan, bounds_of(first)) || (b && prefers_cells(plan, bounds_of(second)));
  const Cells<Real> own(space, std::move(first), sorted), other(space, std::move(second), sorted);
  counter.add(own, b ? other : own);
  return counter.counts();
}

template <class Real>
Counts pair_counts(const ExecutionSpace& space, const Plan& plan, View<const Real> a,
                   std::optional<View<const Real>> b) {
  const auto on_host = [](const View<const Real>& xyz) -> HostView<const Real> {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), xyz);
  };
  space.fence();
  return pair_counts_of_host<Real>(space, plan, on_host(a), b ? std::optional(on_host(*b)) : std::nullopt);
}

#define METRIKOS_INSTANTIATE(Real)                                                              \
  template class Counter<Real>;                                                                 \
  template bool prefers_cells(const Plan&, const Bounds<Real>&);                                \
  template Counts pair_counts(const ExecutionSpace&, const Plan&, View<const Real>,             \
                              std::optional<View<const Real>>);                                 \
  template Counts pair_counts_of_host(const ExecutionSpace&, const Plan&, HostView<const Real>, \
                                      std::optional<HostView<const Real>>);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::points
