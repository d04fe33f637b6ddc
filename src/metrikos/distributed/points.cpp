#include "metrikos/distributed/points.hpp"

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/regions.hpp"

namespace metrikos::distributed {
namespace {

using namespace points;

/// Appends the points of the cells that are within the last edge of `region`.
template <class Real>
void add_halo(const Counter<Real>& counter, const Tree<Real>& tree, int level, Index first,
              const Bounds<Real>& region, bool even_only, Points<Real>& halo) {
  for (Index node = first; node < first + fan && tree.cells_under(level, node).size() > 0; ++node) {
    if ((level == 0 && even_only && node % 2 == 1) || !counter.can_meet(tree.bounds(level, node), region))
      continue;
    if (level > 0) {
      add_halo(counter, tree, level - 1, node * fan, region, even_only, halo);
      continue;
    }
    for (Index i = node * cell_size; i < lesser((node + 1) * cell_size, tree.size); ++i)
      tree.load(i, halo.emplace_back().x);
  }
}

/// Halos go round a ring, and are counted whenever they add up to as many points as the rank has. So memory
/// stays bounded when the halo is a whole block, as it is for bins that span the set.
///
/// Within one set both ranks could count a pair, so they share: the lower rank's points meet the higher rank's
/// even cells at the lower rank, and its odd cells at the higher.
template <class Real>
void count_halos(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace,
                 Counter<Real>& counter, const Cells<Real>& a, const Cells<Real>& b,
                 const std::vector<Bounds<Real>>& regions, double& communication, const Progress& progress) {
  const bool same = &a == &b;
  std::array<Points<Real>, 2> halos;  // for all of this rank's cells, and for its odd ones
  for (int step = 1; step < comm.size(); ++step) {
    const int to = (comm.rank() + step) % comm.size(), from = (comm.rank() + comm.size() - step) % comm.size();
    {
      const Timed timed(communication);
      Points<Real> sent;
      add_halo(counter, b.host(), b.host().top, 0, regions[to], same && to < comm.rank(), sent);
      comm.send_receive(sent, to, from, halos.at(same && from < comm.rank() ? 1 : 0));
    }
    for (const int odd : {0, 1}) {
      const auto held = static_cast<Index>(halos.at(odd).size());
      if (held == 0 || (step + 1 < comm.size() && 2 * held < greater<Index>(b.host().size, 1 << 16))) continue;
      const Cells<Real> halo(space, std::exchange(halos.at(odd), {}), a.is_sorted(), workspace, "points::halo");
      odd == 1 ? counter.add(a, halo, 1, 2) : counter.add(halo, a);
    }
    if (progress) progress(static_cast<double>(step) / (comm.size() - 1));
  }
}

void agree_on_call(const Communicator& comm, const Plan& plan, std::size_t real_bytes, bool two_sets) {
  std::vector<std::optional<double>> choices = {static_cast<int>(plan.norm), real_bytes, two_sets};
  for (const double side : plan.box.value_or(Sides{})) choices.emplace_back(side);
  choices.insert(choices.end(), plan.edges.begin(), plan.edges.end());
  comm.agree("edges, box, norm, precision and number of sets", choices, [&] { plan.check(); });
}

/// Collective. Checks a share in the kernels' memory, and returns it in the host's.
template <class Real>
Points<Real> admit_share(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace,
                         const Plan& plan, const Coordinates<Real>& share, const std::string& name) {
  const Index first = comm.sum_below(share.size);
  Points<Real> points;
  comm.together([&] {
    points = allocate_points<Real>(share.size);
    if constexpr (on_gpu) {
      device::copy(space, HostView<Real>(reinterpret_cast<Real*>(points.data()), 3 * share.size),
                   admit_resident(space, workspace, "points::uploaded", plan, share, name, first).xyz);
    }
    space.fence();
    if constexpr (!on_gpu) admit(space, plan, share, points.data(), name, first);
  });
  return points;
}

}  // namespace

template <class Real>
Counts pair_counts(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace,
                   const Plan& plan, Points<Real> a, std::optional<Points<Real>> b, double& communication,
                   const Progress& progress) {
  Counter<Real> counter(space, plan, workspace);
  const bool sorted =
      comm.all_max(prefers_cells(plan, bounds_of(space, a)) || (b && prefers_cells(plan, bounds_of(space, *b)))
                       ? 1
                       : 0) > 0;
  std::vector<Bounds<Real>> regions;
  if (comm.size() > 1) {
    const Timed timed(communication);
    if (sorted) {
      const Regions<Real> cuts(comm, a, plan.edges.back());
      cuts.deliver(a);
      if (b) cuts.deliver(*b);
    }
    regions = comm.all_gather(bounds_of(space, a));
  }
  const Cells<Real> own(space, std::move(a), sorted, workspace, "points::first");
  const Cells<Real> second(space, b ? std::move(*b) : Points<Real>(), sorted, workspace, "points::second");
  const Cells<Real>& other = b ? second : own;
  const double own_share = sorted ? (comm.size() > 1 ? 0.9 : 1) : 1.0 / comm.size();
  const auto part = [&](double start, double width) -> Progress {
    if (!progress) return {};
    return [=](double fraction) { progress(start + width * fraction); };
  };
  counter.add(own, other, 0, 1, part(0, own_share));
  count_halos(comm, space, workspace, counter, own, other, regions, communication,
              part(own_share, 1 - own_share));
  Counts counts = counter.counts();
  const Timed timed(communication);
  comm.all_sum(counts);
  return counts;
}

template <class Real>
Counts pair_counts(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace,
                   const Plan& plan, const Coordinates<Real>& a, const std::optional<Coordinates<Real>>& b,
                   double& communication) {
  if (comm.size() == 1) return count_pairs(space, workspace, plan, a, b);
  agree_on_call(comm, plan, sizeof(Real), b.has_value());
  Points<Real> first = admit_share(comm, space, workspace, plan, a, "points");
  std::optional<Points<Real>> second;
  if (b) second = admit_share(comm, space, workspace, plan, *b, "points2");
  return pair_counts(comm, space, workspace, plan, std::move(first), std::move(second), communication);
}

#define METRIKOS_INSTANTIATE(Real)                                                                  \
  template Counts pair_counts(const Communicator&, const ExecutionSpace&, Workspace&, const Plan&,  \
                              Points<Real>, std::optional<Points<Real>>, double&, const Progress&); \
  template Counts pair_counts(const Communicator&, const ExecutionSpace&, Workspace&, const Plan&,  \
                              const Coordinates<Real>&, const std::optional<Coordinates<Real>>&, double&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::distributed
