#include "metrikos/distributed/points.hpp"

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/halos.hpp"
#include "metrikos/distributed/regions.hpp"

namespace metrikos::distributed {

using namespace points;

template <class Real>
void MpiRanks::deliver(const points::Plan& plan, std::vector<PointSet<Real>>& sets, int guide) const {
  if (is_alone()) return;
  const Timed timed(communication_);
  const Regions<Real> regions(comm_, sets[guide].points, plan.reach());
  for (PointSet<Real>& set : sets) regions.deliver(plan, set);
}

/// Counts this rank's own pairs while its first halos travel, and then those with the halos.
template <class Real>
void MpiRanks::add_with_halos(const points::Plan& plan, Counter<Real>& counter, const Forest<Real>& a,
                              const Forest<Real>& b, const Progress& progress) const {
  if (is_alone()) return Ranks::add(plan, counter, a, b, progress);
  const Stopwatch starting;
  Halos<Real> halos(comm_, plan, counter, a, b);
  communication_ += starting.seconds();
  const double own_share = halos.done() ? 1 : a.is_sorted() ? 0.9 : 1.0 / comm_.size();
  counter.add(a, b, 0, 1, [&](double fraction) {
    halos.advance();
    if (progress) progress(own_share * fraction);
  });
  while (!halos.done()) {
    const Stopwatch waiting;
    typename Halos<Real>::Wave wave = halos.next();
    communication_ += waiting.seconds();
    const Progress advance = halos.done() ? Progress() : [&](double /*fraction*/) { halos.advance(); };
    for (const int odd : {0, 1}) {
      const Forest<Real> halo(space(), plan, std::move(wave.at(odd)), {a.is_sorted()}, workspace(),
                              "points::halo");
      odd == 1 ? counter.add(a, halo, 1, 2, advance) : counter.add(halo, a, 0, 1, advance);
    }
    if (progress) progress(own_share + (1 - own_share) * halos.fraction_done());
  }
}

void MpiRanks::all_sum(std::vector<Index>& counts) const {
  const Timed timed(communication_);
  comm_.all_sum(counts);
}

void MpiRanks::all_sum(std::vector<double>& sums) const {
  const Timed timed(communication_);
  comm_.all_sum(sums);
}

void MpiRanks::divide(const points::Plan& plan, std::vector<PointSet<float>>& sets, int guide) const {
  deliver(plan, sets, guide);
}

void MpiRanks::divide(const points::Plan& plan, std::vector<PointSet<double>>& sets, int guide) const {
  deliver(plan, sets, guide);
}

void MpiRanks::add(const points::Plan& plan, Counter<float>& counter, const Forest<float>& a,
                   const Forest<float>& b, const Progress& progress) const {
  add_with_halos(plan, counter, a, b, progress);
}

void MpiRanks::add(const points::Plan& plan, Counter<double>& counter, const Forest<double>& a,
                   const Forest<double>& b, const Progress& progress) const {
  add_with_halos(plan, counter, a, b, progress);
}

}  // namespace metrikos::distributed
