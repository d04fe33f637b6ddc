// One distribution, or a pair, whose elements are spread over the ranks.
#pragma once

#include "metrikos/distributed/labels.hpp"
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
double compute(const Communicator& comm, const distributions::Backend& backend, const distributions::Plan& plan,
               View<const Real> p, View<const Real> q, distributions::Inputs inputs, double& communication);

/// Collective. Of the table whose rows are the ranks' `rows`, joined in rank order.
double mutual_information(const Communicator& comm, const distributions::Backend& backend,
                          const distributions::Plan& plan, const AnyArray& rows);

/// Collective. out = p over the sum of every rank's p. It does not wait for the device.
template <class Real>
void normalize(const Communicator& comm, const distributions::Backend& backend, View<const Real> p,
               View<Real> out);

}  // namespace distributed

namespace detail {

/// What the ranks of a call must agree on.
inline Ranks::Choices choices_of(distributions::Metric metric, std::optional<double> order,
                                 const DistributionOptions& options, Ranks::Choices more) {
  more.insert(more.end(),
              {static_cast<int>(metric), order, options.base, options.normalize, options.empty_is_nan,
               options.log, static_cast<int>(options.nan), options.convention.has_value()});
  return more;
}

template <class P, class Q>
double over_ranks(const Communicator& comm, const ExecutionSpace& space, distributions::Metric metric,
                  const P& p, const Q& q, std::optional<double> order, const DistributionOptions& options) {
  static_assert(rank_of<P> == 1, "a rank's share must be a View of rank 1");
  using Real = RealOf<P, Q>;
  WorkspaceScope workspace(options.workspace);
  distributions::Plan plan{};
  View<const Real> own_p, own_q;
  comm.agree("metric, order, options and precision", choices_of(metric, order, options, {sizeof(Real)}), [&] {
    plan = distributions::make_plan(options_of(metric, order, options));
    own_p = packed<Real>(space, *workspace, "p", p);
    own_q = plan.inputs == 1 ? own_p : packed<Real>(space, *workspace, "q", q);
  });
  double communication = 0;
  return distributed::compute(comm, {space, *workspace}, plan, own_p, own_q, {}, communication);
}

/// Gives every rank all of q, and calls `use` with that, this rank's rows of p, and the index of their first.
/// `wanted` is null for the whole matrix.
template <class P, class Q, class Use>
void pairs_over_ranks(const Communicator& comm, const distributions::Nearest* wanted,
                      const ExecutionSpace& space, distributions::Metric metric, const P& p, const Q& q,
                      std::optional<double> order, const DistributionOptions& options, const Use& use) {
  static_assert(rank_of<P> == 2 && rank_of<Q> == 2, "a rank's share must be a View of rank 2");
  using Real = RealOf<Q>;
  WorkspaceScope workspace(options.workspace);
  distributions::Plan plan{};
  std::vector<Real> own_q;
  comm.agree("metric, order, options, precision and length of a row",
             choices_of(metric, order, options,
                        {sizeof(RealOf<P>), sizeof(Real), p.extent(1), q.extent(1),
                         wanted != nullptr ? wanted->top_k : 0, wanted != nullptr && wanted->one_input}),
             [&] {
               plan = distributions::make_plan(options_of(metric, order, options));
               own_q = download(space, packed<Real>(space, *workspace, "q", q));
             });
  std::vector<Index> rows = {size_of(p), size_of(q)};
  const Index first = comm.sum_below(rows[0]);
  comm.all_sum(rows);
  const std::vector<Real> all_q = comm.all_concatenate(own_q);
  comm.together([&] {
    const AnyArray b = packed_array(workspace->upload(space, "q", all_q).data(), {rows[1], shape_of(q)[1]});
    distributions::Pairwise against({space, *workspace}, plan, {{rows[0], shape_of(p)[1]}, {"a", "b"}}, b);
    use(against, array_of(space, *workspace, "p", p), first, *workspace);
  });
}

template <class Values, class P, class Q>
void pairwise_over_ranks(const Communicator& comm, const Values& values, const ExecutionSpace& space,
                         distributions::Metric metric, const P& p, const Q& q, std::optional<double> order,
                         const DistributionOptions& options) {
  pairs_over_ranks(comm, nullptr, space, metric, p, q, order, options,
                   [&](distributions::Pairwise& against, const AnyArray& a, Index first, Workspace& workspace) {
                     fill_pairs(space, workspace, against, a, first, values);
                   });
}

template <class P, class Q>
std::vector<Neighbour> nearest_over_ranks(const Communicator& comm, const distributions::Nearest& wanted,
                                          const ExecutionSpace& space, distributions::Metric metric, const P& p,
                                          const Q& q, std::optional<double> order,
                                          const DistributionOptions& options) {
  std::vector<Neighbour> found;
  pairs_over_ranks(comm, &wanted, space, metric, p, q, order, options,
                   [&](distributions::Pairwise& against, const AnyArray& a, Index first,
                       Workspace& /*workspace*/) { found = against.nearest(a, first, wanted); });
  return found;
}

inline double of_labels(const Communicator& comm, const ExecutionSpace& space,
                        const std::vector<AnyArray>& columns, const DistributionOptions& options) {
  WorkspaceScope workspace(options.workspace);
  const Ranks::Choices kinds = {columns.size(), static_cast<int>(columns[0].element),
                                static_cast<int>(columns.back().element)};
  comm.agree("options and types of labels", choices_of({}, {}, options, kinds), [] {});
  return distributed::of_labels(comm, {space, *workspace}, label_counts(columns.size(), options), columns);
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

/// Collective. The matrices are the ranks' shares of rows, joined in rank order. `values` has a row for each of
/// this rank's rows of p, and a column for each row of the whole of q, with the bits that one process would
/// get. NAME_nearest gives the neighbours of this rank's rows, with indices into the whole matrices.
#define METRIKOS_SHARED_PAIRWISE_1(id, takes_order)
#define METRIKOS_SHARED_PAIRWISE_2(id, takes_order)                                                  \
  template <class P, class Q, class Values>                                                          \
  void id##_pairwise(const Communicator& comm, const ExecutionSpace& space,                          \
                     METRIKOS_PARAMETERS(2, takes_order), const Values& values,                      \
                     const DistributionOptions& options = {}) {                                      \
    detail::pairwise_over_ranks(comm, values, METRIKOS_ARGUMENTS(id, 2, takes_order));               \
  }                                                                                                  \
  template <class P, class Q>                                                                        \
  detail::NeighboursIn<Q> id##_nearest(const Communicator& comm, const ExecutionSpace& space,        \
                                       METRIKOS_PARAMETERS(2, takes_order), Index top_k,             \
                                       const DistributionOptions& options = {}) {                    \
    return detail::nearest_over_ranks(comm, {top_k, false}, METRIKOS_ARGUMENTS(id, 2, takes_order)); \
  }                                                                                                  \
  template <class P>                                                                                 \
  std::vector<Neighbour> id##_nearest(const Communicator& comm, const ExecutionSpace& space,         \
                                      METRIKOS_PARAMETERS(1, takes_order), Index top_k,              \
                                      const DistributionOptions& options = {}) {                     \
    return detail::nearest_over_ranks(comm, {top_k, true}, METRIKOS_ARGUMENTS(id, 1, takes_order));  \
  }
#define METRIKOS_ROW(id, Struct, name, title, inputs, takes_base, takes_order, meaning) \
  METRIKOS_SHARED_PAIRWISE_##inputs(id, takes_order)
METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW)
#undef METRIKOS_ROW

/// Collective. The table is the ranks' shares of rows, joined in rank order. Every rank gets the value, which
/// is within the accuracy of one process's but may differ from it in the last bits.
template <class Rows>
double mutual_information(const Communicator& comm, const ExecutionSpace& space, const Rows& own_rows,
                          const DistributionOptions& options = {}) {
  static_assert(rank_of<Rows> == 2, "a rank's share must be a View of rank 2");
  WorkspaceScope workspace(options.workspace);
  distributions::Plan plan{};
  comm.agree("options and length of a row", detail::choices_of({}, {}, options, {own_rows.extent(1)}),
             [&] { plan = distributions::information_plan(detail::options_of({}, {}, options)); });
  return distributed::mutual_information(comm, {space, *workspace}, plan,
                                         array_of(space, *workspace, "p", own_rows));
}

/// These two are collective, over the ranks' shares of rows. Every rank gets the bits that one process would.
template <class X>
double entropy_of_labels(const Communicator& comm, const ExecutionSpace& space, const X& own_x,
                         const DistributionOptions& options = {}) {
  return detail::of_labels(comm, space, {array_in_place(own_x)}, options);
}

template <class X, class Y>
double mutual_information_of_labels(const Communicator& comm, const ExecutionSpace& space, const X& own_x,
                                    const Y& own_y, const DistributionOptions& options = {}) {
  return detail::of_labels(comm, space, {array_in_place(own_x), array_in_place(own_y)}, options);
}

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
    distributed::normalize(comm, {space, *scope}, weights, shares);
  });
}

}  // namespace metrikos
