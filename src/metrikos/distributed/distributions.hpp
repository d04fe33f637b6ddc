// One distribution, or a pair, whose elements are spread over the ranks.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/distributions.hpp"

namespace metrikos {
namespace distributed {

/// Collective. The value of an input that each rank reads in its own way: `own` runs a pass over that rank's
/// whole blocks, and does not communicate. `inputs` describes the whole input. The time spent merging and
/// waiting is added to `communication`.
double evaluate(const Communicator& comm, const distributions::Plan& plan, Precision precision,
                const distributions::Inputs& inputs, const distributions::Sweep& own, double& communication);

/// Collective. The same for shares that are resident, in rank order and of any size. Messages use `inputs`; if
/// its shape is empty, the whole input counts as flat.
template <class Real>
double compute(const Communicator& comm, const ExecutionSpace& space, const distributions::Plan& plan,
               View<const Real> p, View<const Real> q, distributions::Inputs inputs, Workspace& workspace,
               double& communication);

/// Collective. out = p over the sum of every rank's p. It does not wait for the device.
template <class Real>
void normalize(const Communicator& comm, const ExecutionSpace& space, View<const Real> p, View<Real> out,
               Workspace& workspace);

}  // namespace distributed

namespace detail {

template <class P, class Q>
double over_ranks(const Communicator& comm, const ExecutionSpace& space, distributions::Metric metric,
                  const P& p, const Q& q, std::optional<double> order, const DistributionOptions& options) {
  static_assert(rank_of<P> == 1, "a rank's share must be a View of rank 1");
  std::optional<DistributionCall<P, Q>> call;
  comm.agree("metric, order, options and precision",
             {static_cast<int>(metric), order, options.base, options.normalize, options.empty_is_nan,
              sizeof(RealOf<P, Q>)},
             [&] { call.emplace(space, metric, p, q, order, options); });
  DistributionCall<P, Q>& own = call.value();
  double communication = 0;
  return distributed::compute(comm, space, own.plan, own.p, own.q, {}, *own.workspace, communication);
}

}  // namespace detail

/// Collective. The metric of the ranks' shares, joined in rank order. Every rank gets the bits that one process
/// would.
#define METRIKOS_ROW(id, Struct, name, title, inputs, takes_base, takes_order, meaning)                      \
  template <class P, class Q = P>                                                                            \
  double id(const Communicator& comm, const ExecutionSpace& space, METRIKOS_PARAMETERS(inputs, takes_order), \
            const DistributionOptions& options = {}) {                                                       \
    return detail::over_ranks(comm, METRIKOS_ARGUMENTS(id, inputs, takes_order));                            \
  }
METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW)
#undef METRIKOS_ROW

/// Collective. out = p over the sum of every rank's p.
template <class P, class Out>
void normalize(const Communicator& comm, const ExecutionSpace& space, const P& p, const Out& out,
               Workspace* workspace = nullptr) {
  static_assert(rank_of<P> == 1, "a rank's share must be a View of rank 1");
  using Real = RealOf<P, Out>;
  comm.agree("precision", {sizeof(Real)}, [&] { require_shape(out, "out", shape_of(p)); });
  WorkspaceScope scope(workspace);
  const View<const Real> weights = packed<Real>(space, *scope, "p", p);
  fill_packed<Real>(space, *scope, "values", out, [&](const View<Real>& shares) {
    distributed::normalize(comm, space, weights, shares, *scope);
  });
}

}  // namespace metrikos
