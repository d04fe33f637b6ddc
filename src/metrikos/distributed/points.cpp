#include "metrikos/distributed/points.hpp"

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/halos.hpp"
#include "metrikos/distributed/regions.hpp"

namespace metrikos::distributed {
namespace {

using namespace points;

template <class Real>
class RegionsWithHalos : public Decomposition<Real> {
 public:
  explicit RegionsWithHalos(const Communicator& comm) : comm_(comm) {}

  void divide(const Context& context, const points::Plan& plan, std::vector<PointSet<Real>>& sets,
              int guide) const override {
    const Timed timed(context.communication);
    const Regions<Real> regions(comm_, sets[guide].points, plan.reach());
    for (PointSet<Real>& set : sets) regions.deliver(plan, set);
  }

  /// Counts this rank's own pairs while its first halos travel, and then those with the halos.
  void add(const Context& context, const points::Plan& plan, Counter<Real>& counter, const Forest<Real>& a,
           const Forest<Real>& b, const Progress& progress) const override {
    const Stopwatch starting;
    Halos<Real> halos(comm_, plan, counter, a, b);
    context.communication += starting.seconds();
    const double own_share = halos.done() ? 1 : a.is_sorted() ? 0.9 : 1.0 / comm_.size();
    counter.add(a, b, 0, 1, [&](double fraction) {
      halos.advance();
      if (progress) progress(own_share * fraction);
    });
    while (!halos.done()) {
      const Stopwatch waiting;
      typename Halos<Real>::Wave wave = halos.next();
      context.communication += waiting.seconds();
      const Progress advance = halos.done() ? Progress() : [&](double /*fraction*/) { halos.advance(); };
      for (const int odd : {0, 1}) {
        const Forest<Real> halo(context, plan, std::move(wave.at(odd)), {a.is_sorted()}, "points::halo");
        odd == 1 ? counter.add(a, halo, 1, 2, advance) : counter.add(halo, a, 0, 1, advance);
      }
      if (progress) progress(own_share + (1 - own_share) * halos.fraction_done());
    }
  }

 private:
  const Communicator& comm_;
};

}  // namespace

Context points_context(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace) {
  Context context(space, workspace);
  context.ranks = &comm;
  if (comm.size() > 1)
    context.decompositions = {std::make_shared<RegionsWithHalos<float>>(comm),
                              std::make_shared<RegionsWithHalos<double>>(comm)};
  return context;
}

}  // namespace metrikos::distributed
