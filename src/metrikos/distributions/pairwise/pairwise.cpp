#include "metrikos/distributions/pairwise/pairwise.hpp"

#include <fmt/format.h>

#include "metrikos/core/gather.hpp"
#include "metrikos/distributions/sparse/csr.hpp"

namespace metrikos::distributions {
namespace {

/// With fewer rows on either side, preparing them costs more than it saves.
constexpr Index fewest_prepared = 16;

/// The rows of a batch, if each takes `doubles` of a buffer of about `room`.
Index rows_within(Index room, Index doubles) { return Panels::padded(1 + room / doubles); }

}  // namespace

Pairwise::Pairwise(const Backend& backend, const Plan& plan, const Inputs& inputs, const Operand& b)
    : backend_(backend), plan_(plan), inputs_(inputs) {
  const Shape& second = shape_of_operand(b);
  if (plan.inputs != 2) {
    throw InputError(fmt::format("{} is a metric of one distribution, so it has no pairwise form",
                                 metrics.at(static_cast<std::size_t>(plan.metric)).name));
  }
  for (int k = 0; k < 2; ++k) {
    if (const Shape& shape = k == 0 ? inputs.shape : second; shape.size() != 2)
      throw InputError(fmt::format("{} has the shape {}, but must be a matrix with a distribution in each row",
                                   inputs.names.at(k), describe(shape)));
  }
  if (inputs.shape[1] != second[1]) {
    throw InputError(
        fmt::format("the rows differ in length: those of {} have {} elements, but those of {} have {}",
                    inputs.names[0], inputs.shape[1], inputs.names[1], second[1]));
  }
  element_count({inputs.shape[0], second[0], second[1]});  // throws if there are too many terms
  b_ = validated(b, 1, 0);
  if (can_use_panels(plan.formula) && plan.normalize && plan.nan != NanPolicy::omit &&
      lesser(inputs.shape[0], second[0]) >= fewest_prepared)
    b_panels_ = prepared(b_, 1);
}

/// Returns the input dense, with contiguous rows. It computes their entropies only to find a bad weight and
/// report its index.
AnyArray Pairwise::validated(const Operand& rows, int input, Index first) {
  const std::string &name = inputs_.names.at(input),
                    label = input == 0 ? "distributions::a" : "distributions::b";
  AnyArray dense = as_dense(backend_, rows, inputs_, input);
  if (dense.strides[1] != 1) {
    dense = with_real(precision_for(dense, dense), [&](auto real) {
      return packed_array(gathered<decltype(real)>(backend_.space, backend_.workspace, label, dense).data(),
                          dense.shape);
    });
  }
  const Plan check =
      make_plan({Metric::entropy, {}, {}, true, false, plan_.empty_is_nan, plan_.logs, plan_.nan});
  compute_along(backend_, check, dense, dense, {dense.shape, {name, name}, {first, 0}, 1, inputs_.empty_option},
                backend_.workspace.get<double>("distributions::checked", dense.shape[0]));
  return dense;
}

Panels Pairwise::prepared(const AnyArray& rows, int input) {
  const Index count = Panels::padded(rows.shape[0]), length = rows.shape[1];
  const std::string label = input == 0 ? "distributions::a " : "distributions::b ";
  const Panels panels{rows.shape[0], length,
                      backend_.workspace.get<double>(label + "factors", count * length).data(),
                      backend_.workspace.get<double>(label + "own", count).data()};
  backend_.prepare({pass_of(plan_, Stage::fast),
                    {rows.data, rows.element},
                    rows.strides[0],
                    (input == 1) != plan_.swapped,
                    panels});
  return panels;
}

void Pairwise::rows(const Operand& a, Index first, View<double> values) {
  const AnyArray dense = validated(a, 0, first);
  const Index count = dense.shape[0], length = dense.shape[1];
  if (size_of(values) != count * columns())
    throw InputError(
        fmt::format("values has {} elements, but needs {} x {}", size_of(values), count, columns()));
  if (columns() == 0) return;
  // A batch has 32 MB of factors. It takes 256 MB, with the partial sums, to fill a GPU with long rows.
  const Index each = on_gpu ? rows_within(Index{1} << 25, length + columns() * PairwisePass::chunks_in(length))
                            : rows_within(Index{1} << 22, greater(length, columns()));
  for (Index row = 0; row < count; row += each)
    batch(rows_of(dense, {row, lesser(row + each, count)}), first + row, values.data() + row * columns());
  backend_.space.fence();
}

void Pairwise::batch(const AnyArray& a, Index first, double* values) {
  const Index count = a.shape[0], length = a.shape[1];
  if (b_panels_) {
    const Limits limits = limits_of(false, precision_for(a, b_) == Precision::f32, length);
    backend_.multiply({plan_, limits, prepared(a, 0), *b_panels_, values});
  }
  // A GPU keeps a partial sum for every 512 terms of a pair.
  const Index each = on_gpu ? rows_within(Index{1} << 22, columns() * ceil_div(length, 512)) : count;
  for (Index row = 0; row < count; row += each)
    sum_pairs(rows_of(a, {row, lesser(row + each, count)}), first + row, values + row * columns());
}

/// Sums each pair that the panels gave no value as a slice of its own.
void Pairwise::sum_pairs(const AnyArray& a, Index first, double* values) {
  const Index length = a.shape[1];
  const AxisPass pass{plan_,
                      {a.shape[0], length, columns()},
                      {a.data, a.element},
                      {b_.data, b_.element},
                      {a.strides[0], 1, 0},
                      {0, 1, b_.strides[0]},
                      {columns() * length, 1, length},
                      values,
                      nullptr,
                      true,
                      b_panels_.has_value()};
  const Index flaw = backend_.along(pass);
  if (flaw == no_flaw) return;
  const Index pair = Outcome::from_key(flaw).index / length;  // each row alone has been checked
  throw InputError(fmt::format("without the NaNs, row {} of {} or row {} of {} is all zero; {} gives NaN there",
                               first + pair / columns(), inputs_.names[0], pair % columns(), inputs_.names[1],
                               inputs_.empty_option));
}

}  // namespace metrikos::distributions
