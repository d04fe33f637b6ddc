// Pair counts of points that are spread over the ranks.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/points.hpp"

namespace metrikos {
namespace distributed {

/// Collective; every rank gets the counts. Each rank passes its own points, already checked by admit(); any
/// split works. The time spent moving points and waiting is added to `communication`.
template <class Real>
points::Counts pair_counts(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace,
                           const points::Plan& plan, points::Points<Real> a,
                           std::optional<points::Points<Real>> b, double& communication,
                           const points::Progress& progress = {});

/// Collective. The same for unchecked points in the kernels' memory. With one rank they stay there. An error
/// names a point by its index in the shares joined in rank order.
template <class Real>
points::Counts pair_counts(const Communicator& comm, const ExecutionSpace& space, Workspace& workspace,
                           const points::Plan& plan, const points::Coordinates<Real>& a,
                           const std::optional<points::Coordinates<Real>>& b, double& communication);

}  // namespace distributed

namespace detail {

/// `b` is null for the pairs of one set.
template <class A, class B>
points::Counts pairs_over_ranks(const Communicator& comm, const ExecutionSpace& space, const A& a, const B* b,
                                const std::vector<double>& edges, const PairOptions& options) {
  using Real = RealOf<A, B>;
  WorkspaceScope workspace(options.workspace);
  points::Coordinates<Real> first;
  std::optional<points::Coordinates<Real>> second;
  comm.together([&] {
    first = coordinates_of<Real>(space, *workspace, a, "points");
    if (b != nullptr) second = coordinates_of<Real>(space, *workspace, *b, "points2");
  });
  double communication = 0;
  return distributed::pair_counts(comm, space, *workspace, {edges, options.box, options.norm}, first, second,
                                  communication);
}

}  // namespace detail

/// Collective. Counts the unordered distinct pairs among all ranks' points, which may lie anywhere. Every rank
/// gets the counts that one process would.
template <class A>
detail::CountsIfViews<A> pair_counts(const Communicator& comm, const ExecutionSpace& space, const A& own_xyz,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::pairs_over_ranks<A, A>(comm, space, own_xyz, nullptr, edges, options);
}

/// Collective. The same for every pair from two sets.
template <class A, class B>
detail::CountsIfViews<A, B> pair_counts(const Communicator& comm, const ExecutionSpace& space, const A& own_xyz,
                                        const B& own_xyz2, const std::vector<double>& edges,
                                        const PairOptions& options = {}) {
  return detail::pairs_over_ranks(comm, space, own_xyz, &own_xyz2, edges, options);
}

}  // namespace metrikos
