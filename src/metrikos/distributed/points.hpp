// Pair counts of points that are spread over the ranks.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points.hpp"

namespace metrikos {
namespace distributed {

class MpiRanks : public points::Ranks {
 public:
  /// The time spent moving points and waiting is added to `communication`.
  MpiRanks(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace, double& communication)
      : Ranks(space, workspace), comm_(comm), communication_(communication) {}

  bool is_alone() const override { return comm_.size() == 1; }
  void together(const std::function<void()>& work) const override { comm_.together(work); }
  void agree(const char* what, const std::vector<std::optional<double>>& choices,
             const std::function<void()>& work) const override {
    comm_.agree(what, choices, work);
  }
  Index sum_below(Index own) const override { return comm_.sum_below(own); }
  void all_sum(std::vector<Index>& counts) const override;
  void all_sum(std::vector<double>& sums) const override;
  std::vector<double> all_concatenate(const std::vector<double>& own) const override {
    return comm_.all_concatenate(own);
  }
  void divide(const points::Plan& plan, std::vector<points::PointSet<float>>& sets, int guide) const override;
  void divide(const points::Plan& plan, std::vector<points::PointSet<double>>& sets, int guide) const override;
  void add(const points::Plan& plan, points::Counter<float>& counter, const points::Forest<float>& a,
           const points::Forest<float>& b, const points::Progress& progress) const override;
  void add(const points::Plan& plan, points::Counter<double>& counter, const points::Forest<double>& a,
           const points::Forest<double>& b, const points::Progress& progress) const override;

 private:
  template <class Real>
  void deliver(const points::Plan& plan, std::vector<points::PointSet<Real>>& sets, int guide) const;
  template <class Real>
  void add_with_halos(const points::Plan& plan, points::Counter<Real>& counter, const points::Forest<Real>& a,
                      const points::Forest<Real>& b, const points::Progress& progress) const;

  const Communicator& comm_;
  double& communication_;
};

}  // namespace distributed

namespace detail {

template <class... Set>
Correlation analyse(const Communicator& comm, const ExecutionSpace& space, points::Goal goal,
                    const std::vector<double>& edges, const PairOptions& options, const Set&... sets) {
  WorkspaceScope workspace(options.workspace);
  double communication = 0;
  return analyse_on(distributed::MpiRanks(comm, space, *workspace, communication), goal, edges, options,
                    sets...);
}

}  // namespace detail

// These are the functions of points.hpp, and are collective. A rank's points may lie anywhere. Every rank gets
// the counts that one process would, and its sums of weights to 1e-12 of the sum of their magnitudes.

template <class A>
detail::CountsIfViews<A> pair_counts(const Communicator& comm, const ExecutionSpace& space, const A& own_xyz,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::counts, edges, options, own_xyz).dd.counts;
}

template <class A, class B>
detail::CountsIfViews<A, B> pair_counts(const Communicator& comm, const ExecutionSpace& space, const A& own_xyz,
                                        const B& own_xyz2, const std::vector<double>& edges,
                                        const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::counts, edges, options, own_xyz, own_xyz2).dd.counts;
}

inline Tally pair_counts(const Communicator& comm, const ExecutionSpace& space, const Catalogue& a,
                         const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::counts, edges, options, a).dd;
}

inline Tally pair_counts(const Communicator& comm, const ExecutionSpace& space, const Catalogue& a,
                         const Catalogue& b, const std::vector<double>& edges,
                         const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::counts, edges, options, a, b).dd;
}

inline Correlation correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& data,
                               const std::vector<double>& edges, const PairOptions& options) {
  return detail::analyse(comm, space, points::Goal::even_points, edges, options, data);
}

inline Correlation cross_correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& a,
                                     const Catalogue& b, const std::vector<double>& edges,
                                     const PairOptions& options) {
  return detail::analyse(comm, space, points::Goal::even_points, edges, options, a, b);
}

inline Correlation correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& data,
                               const Catalogue& randoms, const std::vector<double>& edges,
                               const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::randoms, edges, options, data, randoms);
}

}  // namespace metrikos
