// Counts what a rank does in a pair count, which unlike its time is the same in every run.
#pragma once

#include <numeric>

#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/work_samples.hpp"
#include "metrikos/points/counter.hpp"

namespace metrikos::suites {

/// Passes the calls of one count in f64 on to the context's decomposition, and reads this rank's histogram.
class RankWork : public points::Decomposition<double> {
 public:
  using Shared = std::shared_ptr<const points::Decomposition<double>>;

  static std::shared_ptr<const RankWork> watch(points::Context& context) {
    auto& decomposition = std::get<Shared>(context.decompositions);
    const auto work = std::make_shared<RankWork>(decomposition);
    if (decomposition) decomposition = work;
    return work;
  }

  explicit RankWork(Shared watched) : watched_(std::move(watched)) {}

  void divide(const points::Context& context, const points::Plan& plan,
              std::vector<points::PointSet<double>>& sets, bool with_images) const override {
    watched_->divide(context, plan, sets, with_images);
    for (const points::PointSet<double>& set : sets) points_ += set.size();
  }

  void add(const points::Context& context, const points::Plan& plan, points::Counter<double>& counter,
           const points::Forest<double>& a, const points::Forest<double>& b,
           const points::Progress& progress) const override {
    watched_->add(context, plan, counter, a, b, progress);
    const points::Counts counts = counter.tally().counts;
    pairs_ = std::accumulate(counts.begin(), counts.begin() + plan.bins(), Index{0});
  }

  /// Collective. The most of any rank over the mean: of the pairs that it put in a bin, and of those with its
  /// points at their cost.
  double busiest_by_pairs(const Communicator& comm) const { return over_mean(comm, pairs_); }
  double busiest(const Communicator& comm) const {
    return over_mean(comm, pairs_ + distributed::pairs_per_point * points_);
  }

 private:
  static double over_mean(const Communicator& comm, Index own) {
    const double most = comm.all_max(static_cast<double>(own));
    return most > 0 ? most * comm.size() / static_cast<double>(comm.all_merge(own)) : 1;
  }

  Shared watched_;
  mutable Index pairs_ = 0, points_ = 0;
};

}  // namespace metrikos::suites
