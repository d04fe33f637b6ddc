#include "metrikos/distributed/points.hpp"

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/delivery.hpp"
#include "metrikos/distributed/halos.hpp"
#include "metrikos/distributed/pair_estimator.hpp"

namespace metrikos::distributed {
namespace {

using namespace points;

template <class Real>
class RegionsWithHalos : public Decomposition<Real> {
 public:
  explicit RegionsWithHalos(const Communicator& comm) : comm_(comm) {}

  void divide(const Context& context, const points::Plan& plan, std::vector<PointSet<Real>>& sets,
              bool with_images) const override {
    const Timed timed(context.communication);
    const Regions regions(comm_, sample_work(comm_, plan, sets, with_images), plan.reach());
    deliver(comm_, context.space, plan, regions, sets);
  }

  /// Counts this rank's own pairs while its first halos travel, and then those across its borders.
  void add(const Context& context, const points::Plan& plan, Counter<Real>& counter, const Forest<Real>& a,
           const Forest<Real>& b, const Progress& progress) const override {
    const Stopwatch starting;
    // The larger set tends to have the smaller boxes, which filter out more points.
    const Forest<Real>&larger = a.size() < b.size() ? b : a, &smaller = a.size() < b.size() ? a : b;
    Halos<Real> halos(comm_, plan, counter, share_borders(comm_, context.space, plan, counter, a, b),
                      larger.size());
    context.communication += starting.seconds();
    const double own_share = halos.done() ? 1 : a.is_sorted() ? 0.9 : 1.0 / comm_.size();
    counter.add(larger, smaller, 0, 1, [&](double fraction) {
      halos.advance();
      if (progress) progress(own_share * fraction);
    });
    const auto forest_of = [&](PointSet<Real>& set, const char* label) {
      return Forest<Real>(context, plan, std::move(set), keeping_order(a.is_sorted()), label);
    };
    while (!halos.done()) {
      const Stopwatch waiting;
      std::vector<typename Halos<Real>::Parcel> wave = halos.next();
      context.communication += waiting.seconds();
      const Progress advance = halos.done() ? Progress() : [&](double /*fraction*/) { halos.advance(); };
      for (auto& parcel : wave) {
        const Forest<Real> received = forest_of(parcel.received, "points::halo");
        parcel.border->splits
            ? counter.add(forest_of(parcel.kept, "points::kept_halo"), received, 0, 1, advance)
            : counter.add(received, *parcel.border->forest, 0, 1, advance);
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
