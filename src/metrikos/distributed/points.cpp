#include "metrikos/distributed/points.hpp"

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/regions.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::distributed {
namespace {

using namespace points;

/// The points of the cells that can meet a region.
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
void count_halos(Counter<Real>& counter, const Cells<Real>& a, const Cells<Real>& b,
                 const std::vector<Bounds<Real>>& regions, double& communication, const Progress& progress) {
  const bool same = &a == &b;
  std::array<Points<Real>, 2> halos;  // for all of this rank's cells, and for its odd ones
  for (int step = 1; step < world().size(); ++step) {
    const int to = (world().rank() + step) % world().size(),
              from = (world().rank() + world().size() - step) % world().size();
    {
      const Timed timed(communication);
      Points<Real> sent;
      add_halo(counter, b.host(), b.host().top, 0, regions[to], same && to < world().rank(), sent);
      world().send_receive(sent, to, from, halos.at(same && from < world().rank() ? 1 : 0));
    }
    for (const int odd : {0, 1}) {
      const auto held = static_cast<Index>(halos.at(odd).size());
      if (held == 0 || (step + 1 < world().size() && 2 * held < greater<Index>(b.host().size, 1 << 16)))
        continue;
      const Cells<Real> halo(ExecutionSpace(), std::exchange(halos.at(odd), {}), a.is_sorted());
      odd == 1 ? counter.add(a, halo, 1, 2) : counter.add(halo, a);
    }
    if (progress) progress(static_cast<double>(step) / (world().size() - 1));
  }
}

}  // namespace

template <class Real>
Counts pair_counts(const Plan& plan, Points<Real> a, std::optional<Points<Real>> b, double& communication,
                   const Progress& progress) {
  const ExecutionSpace space;
  Counter<Real> counter(space, plan);
  const bool sorted =
      world().all_max(prefers_cells(plan, bounds_of(a)) || (b && prefers_cells(plan, bounds_of(*b))) ? 1 : 0) >
      0;
  std::vector<Bounds<Real>> regions;
  if (world().size() > 1) {
    const Timed timed(communication);
    if (sorted) {
      const Regions<Real> cuts(a, plan.edges.back());
      cuts.deliver(a);
      if (b) cuts.deliver(*b);
    }
    regions = world().all_gather(bounds_of(a));
  }
  const Cells<Real> own(space, std::move(a), sorted), second(space, b ? std::move(*b) : Points<Real>(), sorted);
  const Cells<Real>& other = b ? second : own;
  const double own_share = sorted ? (world().size() > 1 ? 0.9 : 1) : 1.0 / world().size();
  const auto part = [&](double start, double width) -> Progress {
    if (!progress) return {};
    return [=](double fraction) { progress(start + width * fraction); };
  };
  counter.add(own, other, 0, 1, part(0, own_share));
  count_halos(counter, own, other, regions, communication, part(own_share, 1 - own_share));
  Counts counts = counter.counts();
  const Timed timed(communication);
  world().all_sum(counts);
  return counts;
}

template Counts pair_counts(const Plan&, Points<float>, std::optional<Points<float>>, double&, const Progress&);
template Counts pair_counts(const Plan&, Points<double>, std::optional<Points<double>>, double&,
                            const Progress&);

}  // namespace metrikos::distributed
