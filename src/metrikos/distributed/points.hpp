// Pair counts of points that are spread over the ranks.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points.hpp"

namespace metrikos {
namespace distributed {

/// Each rank counts a region of space, with halos from its neighbours. `comm` must outlive the result.
points::Context points_context(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace);

}  // namespace distributed

namespace detail {

template <class... Set>
Correlation analyse(const Communicator& comm, const ExecutionSpace& space, points::Goal goal,
                    const std::vector<double>& edges, const PairOptions& options, const Set&... sets) {
  WorkspaceScope workspace(options.workspace);
  return analyse_in(distributed::points_context(comm, space, *workspace), goal, edges, options, sets...);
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
  return detail::analyse(comm, space, points::Goal::uniform_points, edges, options, data);
}

inline Correlation cross_correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& a,
                                     const Catalogue& b, const std::vector<double>& edges,
                                     const PairOptions& options) {
  return detail::analyse(comm, space, points::Goal::uniform_points, edges, options, a, b);
}

inline Correlation correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& data,
                               const Catalogue& randoms, const std::vector<double>& edges,
                               const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::randoms, edges, options, data, randoms);
}

inline Correlation cross_correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& a,
                                     const Catalogue& b, const Catalogue& a_randoms, const Catalogue& b_randoms,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::randoms, edges, options, a, b, a_randoms, b_randoms);
}

inline Correlation cross_correlation(const Communicator& comm, const ExecutionSpace& space, const Catalogue& a,
                                     const Catalogue& b, const Catalogue& randoms,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(comm, space, points::Goal::randoms, edges, options, a, b, randoms);
}

}  // namespace metrikos
