// Entropy and divergences of Views.
//
//   double h = metrikos::entropy(space, p);
//   double d = metrikos::kl(space, p, q);              // also cross_entropy, js and hellinger
//   double r = metrikos::renyi(space, p, q, 0.5);      // also alpha
//   metrikos::kl_along(space, p, q, axis, values);     // each metric has such a form
//   metrikos::js_pairwise(space, a, b, values);        // each row of a against each row of b
//   auto near = metrikos::js_nearest(space, a, b, 5);  // the 5 rows of b nearest to each of a
//   double i = metrikos::mutual_information(space, table);
//   i = metrikos::mutual_information_of_labels(space, x, y);  // also entropy_of_labels
//   metrikos::normalize(space, p, out);
//
// An input is a View of real numbers that `space` can read, of any rank and layout, const or not; or a sparse
// matrix from csr() or csc(). Each call runs on `space` and returns when it has finished. Bad weights, sizes or
// options throw InputError.
#pragma once

#include "metrikos/core/views.hpp"
#include "metrikos/distributions/labels.hpp"
#include "metrikos/distributions/pairwise/pairwise.hpp"

namespace metrikos {

using distributions::NanPolicy;
using distributions::Neighbour;

/// The last argument of each metric.
struct DistributionOptions {
  std::optional<double> base = {};  ///< of the logarithm; natural by default
  bool normalize = true;            ///< false takes the weights as given
  bool empty_is_nan = false;        ///< an all-zero distribution gives NaN, not an error
  Workspace* workspace = nullptr;   ///< keeps the call's buffers for the next
  bool log = false;                 ///< the inputs are logarithms of weights, such as logits
  NanPolicy nan = NanPolicy::raise;
  /// "entropy-gpu" doubles Hellinger's distance, as that package does.
  std::optional<std::string> convention = {};
};

namespace detail {

template <class V>
AnyArray csr_array(const V& view) {
  static_assert(rank_of<V> == 1 && is_element<typename V::non_const_value_type>,
                "a sparse matrix is made of three Views of rank 1");
  return array_in_place(view);
}

inline distributions::Options options_of(distributions::Metric metric, std::optional<double> order,
                                         const DistributionOptions& options) {
  return {metric,
          options.base,
          order,
          options.normalize,
          distributions::parse_hellinger_convention(options.convention),
          options.empty_is_nan,
          options.log,
          options.nan};
}

template <class P>
distributions::Operand operand_of(const ExecutionSpace& space, Workspace& workspace, const char* label,
                                  const P& input) {
  if constexpr (std::is_same_v<P, SparseMatrix>) {
    return input;
  } else {
    return array_of(space, workspace, label, input);
  }
}

template <class Values>
void fill_pairs(const ExecutionSpace& space, Workspace& workspace, distributions::Pairwise& against,
                const distributions::Operand& a, Index first, const Values& values) {
  using Real = RealOf<Values>;
  require_shape(values, "values", {distributions::shape_of_operand(a)[0], against.columns()});
  fill_packed<Real>(space, workspace, "values", values,
                    [&](const View<Real>& out) { against.rows(a, first, out); });
}

/// For one column or two.
inline distributions::LabelCounts label_counts(std::size_t columns, const DistributionOptions& options) {
  const distributions::Options given = options_of(distributions::Metric::entropy, {}, options);
  return {columns == 1 ? distributions::make_plan(given) : distributions::information_plan(given),
          {"x", "y"},
          "NanPolicy::omit leaves its row out"};
}

inline double of_labels(const ExecutionSpace& space, const std::vector<AnyArray>& columns,
                        const DistributionOptions& options) {
  WorkspaceScope scope(options.workspace);
  distributions::LabelCounts counts = label_counts(columns.size(), options);
  counts.add({space, *scope}, columns);
  return counts.value({space, *scope});
}

/// Tells a second matrix from a number in its place.
template <class Q>
using NeighboursIn = std::enable_if_t<!std::is_arithmetic_v<Q>, std::vector<Neighbour>>;

/// One call's plan, and its inputs as the compiled kernels take them.
struct DistributionCall {
  distributions::Plan plan;
  WorkspaceScope workspace;
  distributions::Backend backend;
  distributions::Operand p, q;
  distributions::Inputs inputs;

  template <class P, class Q>
  DistributionCall(const ExecutionSpace& space, distributions::Metric metric, const P& given_p,
                   const Q& given_q, std::optional<double> order, const DistributionOptions& options)
      : plan(distributions::make_plan(options_of(metric, order, options))),
        workspace(options.workspace),
        backend(space, *workspace),
        p(operand_of(space, *workspace, "p", given_p)),
        q(plan.inputs == 1 ? p : operand_of(space, *workspace, "q", given_q)),
        inputs{distributions::shape_of_operand(p)} {}

  double whole() const {
    distributions::require_same_shape(inputs, distributions::shape_of_operand(q));
    return distributions::compute(backend, plan, p, q, inputs);
  }

  template <class Values>
  void along(int axis, const Values& values) {
    inputs.axis = distributions::broadcast_along(p, q, inputs, axis);
    require_shape(values, "values", without_axis(inputs.shape, *inputs.axis));
    fill_packed<double>(backend.space, *workspace, "values", values, [&](const View<double>& out) {
      distributions::compute_along(backend, plan, p, q, inputs, out);
    });
  }

  distributions::Pairwise against_q() const {
    return {backend, plan, {inputs.shape, {"a", "b"}}, q, distributions::density_of(p)};
  }

  template <class Values>
  void pairwise(const Values& values) {
    distributions::Pairwise against = against_q();
    fill_pairs(backend.space, *workspace, against, p, 0, values);
  }

  std::vector<Neighbour> nearest(const distributions::Nearest& wanted) const {
    return against_q().nearest(p, 0, wanted);
  }
};

}  // namespace detail

/// A matrix in compressed rows: row k has the `values` from starts(k) up to starts(k + 1), in the columns that
/// `indices` gives. The Views must outlive it.
template <class Starts, class Indices, class Values>
SparseMatrix csr(Index rows, Index columns, const Starts& starts, const Indices& indices,
                 const Values& values) {
  return {
      {rows, columns}, true, detail::csr_array(starts), detail::csr_array(indices), detail::csr_array(values)};
}

/// The same in compressed columns.
template <class Starts, class Indices, class Values>
SparseMatrix csc(Index rows, Index columns, const Starts& starts, const Indices& indices,
                 const Values& values) {
  return {
      {rows, columns}, false, detail::csr_array(starts), detail::csr_array(indices), detail::csr_array(values)};
}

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
/// The other dimensions broadcast, so q may be one distribution for all slices.
#define METRIKOS_ROW(id, Struct, name, title, inputs, takes_base, takes_order, meaning)            \
  template <class P, class Q = P>                                                                  \
  double id(const ExecutionSpace& space, METRIKOS_PARAMETERS(inputs, takes_order),                 \
            const DistributionOptions& options = {}) {                                             \
    return detail::DistributionCall(METRIKOS_ARGUMENTS(id, inputs, takes_order)).whole();          \
  }                                                                                                \
  template <class P, class Q = P, class Values>                                                    \
  void id##_along(const ExecutionSpace& space, METRIKOS_PARAMETERS(inputs, takes_order), int axis, \
                  const Values& values, const DistributionOptions& options = {}) {                 \
    detail::DistributionCall(METRIKOS_ARGUMENTS(id, inputs, takes_order)).along(axis, values);     \
  }
METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW)
#undef METRIKOS_ROW

/// NAME_pairwise writes values(i, j), the metric of row i of p and row j of q. Metrics of two inputs have it.
/// NAME_nearest lists the `top_k` smallest of each row i, in rising order, without holding the matrix. A tie
/// goes to the lower j, and NaN is last. Without q, the rows of p meet each other, and j is never i.
#define METRIKOS_PAIRWISE_1(id, takes_order)
#define METRIKOS_PAIRWISE_2(id, takes_order)                                                                 \
  template <class P, class Q, class Values>                                                                  \
  void id##_pairwise(const ExecutionSpace& space, METRIKOS_PARAMETERS(2, takes_order), const Values& values, \
                     const DistributionOptions& options = {}) {                                              \
    detail::DistributionCall(METRIKOS_ARGUMENTS(id, 2, takes_order)).pairwise(values);                       \
  }                                                                                                          \
  template <class P, class Q>                                                                                \
  detail::NeighboursIn<Q> id##_nearest(const ExecutionSpace& space, METRIKOS_PARAMETERS(2, takes_order),     \
                                       Index top_k, const DistributionOptions& options = {}) {               \
    return detail::DistributionCall(METRIKOS_ARGUMENTS(id, 2, takes_order)).nearest({top_k, false});         \
  }                                                                                                          \
  template <class P>                                                                                         \
  std::vector<Neighbour> id##_nearest(const ExecutionSpace& space, METRIKOS_PARAMETERS(1, takes_order),      \
                                      Index top_k, const DistributionOptions& options = {}) {                \
    return detail::DistributionCall(METRIKOS_ARGUMENTS(id, 1, takes_order)).nearest({top_k, true});          \
  }
#define METRIKOS_ROW(id, Struct, name, title, inputs, takes_base, takes_order, meaning) \
  METRIKOS_PAIRWISE_##inputs(id, takes_order)
METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW)
#undef METRIKOS_ROW

/// The mutual information of the two variables whose joint weights, or counts, the table holds. It takes the
/// options `base`, `empty_is_nan`, `workspace` and `nan`.
template <class Table>
double mutual_information(const ExecutionSpace& space, const Table& table,
                          const DistributionOptions& options = {}) {
  const distributions::Plan plan = distributions::information_plan(detail::options_of({}, {}, options));
  WorkspaceScope scope(options.workspace);
  const distributions::Operand cells = detail::operand_of(space, *scope, "p", table);
  return distributions::mutual_information({space, *scope}, plan, cells,
                                           {distributions::shape_of_operand(cells), {"table", "table"}});
}

/// The entropy of how often each value occurs in a View of rank 1. NaN is a missing label. It takes the options
/// `base`, `workspace` and `nan`.
template <class X>
double entropy_of_labels(const ExecutionSpace& space, const X& x, const DistributionOptions& options = {}) {
  return detail::of_labels(space, {array_in_place(x)}, options);
}

/// The same for the mutual information of two such Views, row by row.
template <class X, class Y>
double mutual_information_of_labels(const ExecutionSpace& space, const X& x, const Y& y,
                                    const DistributionOptions& options = {}) {
  return detail::of_labels(space, {array_in_place(x), array_in_place(y)}, options);
}

/// out = p / sum p, even if that sum is past the range of a double. `out` is a float or double View of the same
/// shape, and may be `p` itself.
template <class P, class Out>
void normalize(const ExecutionSpace& space, const P& p, const Out& out, Workspace* workspace = nullptr) {
  using Real = RealOf<P, Out>;
  require_shape(out, "out", shape_of(p));
  WorkspaceScope scope(workspace);
  const View<const Real> weights = packed<Real>(space, *scope, "p", p);
  fill_packed<Real>(space, *scope, "values", out, [&](const View<Real>& normalized) {
    distributions::normalize({space, *scope}, weights, {shape_of(p)}, normalized);
  });
}

}  // namespace metrikos
