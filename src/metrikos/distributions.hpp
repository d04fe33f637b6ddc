// Entropy and divergences of Views.
//
//   double h = metrikos::entropy(space, p);
//   double d = metrikos::kl(space, p, q);              // also cross_entropy, js and hellinger
//   double r = metrikos::renyi(space, p, q, 0.5);      // also alpha
//   metrikos::kl_along(space, p, q, axis, values);     // each metric has such a form
//   metrikos::normalize(space, p, out);
//
// An input is a View of real numbers that `space` can read, of any rank and layout, const or not. Each call
// runs on `space` and returns when it has finished. Bad weights, sizes or options throw InputError.
#pragma once

#include "metrikos/core/views.hpp"
#include "metrikos/distributions/kernels.hpp"

namespace metrikos {

/// The last argument of each metric.
struct DistributionOptions {
  std::optional<double> base = {};  ///< of the logarithm; natural by default
  bool normalize = true;            ///< false takes the weights as given
  bool empty_is_nan = false;        ///< an all-zero distribution gives NaN, not an error
  Workspace* workspace = nullptr;   ///< keeps the call's buffers for the next
};

namespace detail {

/// One call's plan, and its inputs as the compiled kernels take them.
template <class P, class Q>
struct DistributionCall {
  static_assert(rank_of<P> == rank_of<Q>, "p and q must have the same rank");
  using Real = RealOf<P, Q>;
  distributions::Plan plan;
  WorkspaceScope workspace;
  distributions::Inputs inputs;
  Shape q_shape;
  View<const Real> p, q;

  DistributionCall(const ExecutionSpace& space, distributions::Metric metric, const P& given_p,
                   const Q& given_q, std::optional<double> order, const DistributionOptions& options)
      : plan(distributions::make_plan(
            {metric, options.base, order, options.normalize, false, options.empty_is_nan})),
        workspace(options.workspace),
        inputs{shape_of(given_p)},
        q_shape(shape_of(given_q)),
        p(packed<Real>(space, *workspace, "p", given_p)),
        q(plan.inputs == 1 ? p : packed<Real>(space, *workspace, "q", given_q)) {}

  double whole(const ExecutionSpace& space) {
    distributions::require_same_shape(inputs, q_shape);
    return distributions::compute(space, plan, p, q, inputs, &*workspace);
  }

  template <class Values>
  void along(const ExecutionSpace& space, int axis, const Values& values) {
    static_assert(rank_of<Values> + 1 == rank_of<P>,
                  "values must have the inputs' dimensions but for the axis");
    distributions::require_same_shape(inputs, q_shape);
    const std::size_t resolved = resolve_axis(inputs.shape, axis);
    require_shape(values, "values", without_axis(inputs.shape, resolved));
    fill_packed<double>(space, *workspace, "values", values, [&](const View<double>& out) {
      distributions::compute_along(space, plan, p, q, inputs, resolved, out, &*workspace);
    });
  }
};

}  // namespace detail

// A metric's parameters follow from its row in the table: one input or two, then the order if it takes one.
#define METRIKOS_INPUTS_1 const P& p
#define METRIKOS_INPUTS_2 const P &p, const Q &q
#define METRIKOS_SECOND_1 p
#define METRIKOS_SECOND_2 q
#define METRIKOS_ORDER_false
#define METRIKOS_ORDER_true , double order
#define METRIKOS_GIVEN_ORDER_false std::nullopt
#define METRIKOS_GIVEN_ORDER_true order
#define METRIKOS_PARAMETERS(inputs, takes_order) METRIKOS_INPUTS_##inputs METRIKOS_ORDER_##takes_order
#define METRIKOS_ARGUMENTS(id, inputs, takes_order) \
  space, distributions::Metric::id, p, METRIKOS_SECOND_##inputs, METRIKOS_GIVEN_ORDER_##takes_order, options

/// NAME takes all elements as one distribution. NAME_along takes each slice along `axis` as one, and writes
/// `values`, a float or double View with the inputs' other dimensions. A negative axis counts from the last.
#define METRIKOS_ROW(id, Struct, name, title, inputs, takes_base, takes_order, meaning)                     \
  template <class P, class Q = P>                                                                           \
  double id(const ExecutionSpace& space, METRIKOS_PARAMETERS(inputs, takes_order),                          \
            const DistributionOptions& options = {}) {                                                      \
    return detail::DistributionCall<P, Q>(METRIKOS_ARGUMENTS(id, inputs, takes_order)).whole(space);        \
  }                                                                                                         \
  template <class P, class Q = P, class Values>                                                             \
  void id##_along(const ExecutionSpace& space, METRIKOS_PARAMETERS(inputs, takes_order), int axis,          \
                  const Values& values, const DistributionOptions& options = {}) {                          \
    detail::DistributionCall<P, Q>(METRIKOS_ARGUMENTS(id, inputs, takes_order)).along(space, axis, values); \
  }
METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW)
#undef METRIKOS_ROW

/// out = p / sum p, even if that sum is past the range of a double. `out` is a float or double View of the same
/// shape, and may be `p` itself.
template <class P, class Out>
void normalize(const ExecutionSpace& space, const P& p, const Out& out, Workspace* workspace = nullptr) {
  using Real = RealOf<P, Out>;
  require_shape(out, "out", shape_of(p));
  WorkspaceScope scope(workspace);
  const View<const Real> weights = packed<Real>(space, *scope, "p", p);
  fill_packed<Real>(space, *scope, "values", out, [&](const View<Real>& shares) {
    distributions::normalize(space, weights, {shape_of(p)}, shares, &*scope);
  });
}

}  // namespace metrikos
