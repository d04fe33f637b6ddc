#include "metrikos/distributions/pairwise/pairwise.hpp"

#include <fmt/format.h>

#include <utility>

#include "metrikos/core/gather.hpp"
#include "metrikos/distributions/axis/along.hpp"

namespace metrikos::distributions {

double density_of(const Operand& matrix) {
  const auto* const sparse = std::get_if<SparseMatrix>(&matrix);
  if (sparse == nullptr || element_count(sparse->shape) == 0) return 1;
  return static_cast<double>(sparse->values.size()) / static_cast<double>(element_count(sparse->shape));
}

Pairwise::Pairwise(const Backend& backend, const Plan& plan, const Inputs& inputs, const Operand& b,
                   double density)
    : backend_(backend), plan_(plan), inputs_(inputs), b_(b) {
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
  // The fraction of the terms that a sparse product has, below which it is the faster.
  constexpr double sparse_below = 0.02;
  const bool is_sparse = density * density_of(b) < sparse_below;
  element_count({inputs.shape[0], second[0], is_sparse ? 1 : second[1]});  // throws if there are too many terms
  const AnyRows rows = rows_of_input(b, 1);
  const CheckRows check = [&] { check_rows(b, 1, 0); };
  columns_ = rows.count;
  if (is_sparse || columns_ == 0 || rows.width == 0) check();
  if (columns_ == 0) return;
  pairs_ =
      is_sparse ? sparse_pairs(backend, plan, rows) : dense_pairs(backend, plan, rows, check, inputs.shape[0]);
}

/// It computes the rows' entropies only to find a bad weight and report its index.
void Pairwise::check_rows(const Operand& rows, int input, Index first) const {
  const std::string& name = inputs_.names.at(input);
  const Shape& shape = shape_of_operand(rows);
  const Plan check =
      make_plan({Metric::entropy, {}, {}, true, false, plan_.empty_is_nan, plan_.logs, plan_.nan});
  compute_along(backend_, check, rows, rows, {shape, {name, name}, {first, 0}, 1, inputs_.empty_option},
                backend_.workspace.get<double>("distributions::checked", shape[0]));
}

AnyRows Pairwise::rows_of_input(const Operand& rows, int input) const {
  const Shape& shape = shape_of_operand(rows);
  if (const auto* const dense = std::get_if<AnyArray>(&rows)) {
    const Source values{dense->data, dense->element, 0, shape[1] > 1 ? dense->strides[1] : 1};
    return {{shape[0], shape[1], 0, nullptr, nullptr, false, values}, dense->strides[0]};
  }
  require_weights(plan_);
  return {as_csr(backend_, std::get<SparseMatrix>(rows), true, inputs_.names.at(input),
                 input == 0 ? "distributions::a" : "distributions::b")};
}

void Pairwise::check_output(const Operand& a, const AnyArray& values) const {
  const Index count = shape_of_operand(a)[0];
  if (values.size() != count * columns_)
    throw InputError(fmt::format("values has {} elements, but needs {} x {}", values.size(), count, columns_));
  for (const Operand* input : {&a, &b_}) {
    const auto* const sparse = std::get_if<SparseMatrix>(input);
    if (overlap(values, sparse != nullptr ? sparse->values : std::get<AnyArray>(*input)))
      throw InputError("the output must not share memory with an input");
  }
}

void Pairwise::in_batches(const Operand& a, Index first, double* matrix,
                          const std::function<void(Range, const double*)>& take) {
  const AnyRows rows = rows_of_input(a, 0);
  bool checked = false;
  const CheckRows check = [&] {
    if (!std::exchange(checked, true)) check_rows(a, 0, first);
  };
  if (columns_ == 0 || rows.count > pairs_->batch()) check();  // a long job should fail at once
  if (columns_ == 0) return;
  const Index each = lesser(pairs_->batch(), rows.count);
  double* const buffer = matrix == nullptr
                             ? backend_.workspace.get<double>("distributions::batch", each * columns_).data()
                             : nullptr;
  for (Index row = 0; row < rows.count; row += each) {
    const Range batch = {row, lesser(row + each, rows.count)};
    double* const values = matrix == nullptr ? buffer : matrix + row * columns_;
    if (const Index pair = pairs_->fill(rows.part(batch), check, values); pair != no_flaw) {
      throw InputError(
          fmt::format("without the NaNs, row {} of {} or row {} of {} is all zero; {} gives NaN there",
                      first + row + pair / columns_, inputs_.names[0], pair % columns_, inputs_.names[1],
                      inputs_.empty_option));
    }
    take(batch, values);
  }
  backend_.space.fence();
}

void Pairwise::rows(const Operand& a, Index first, const View<double>& values) {
  check_output(a, packed_array(values.data(), {size_of(values)}));
  in_batches(a, first, values.data(), [](Range, const double*) {});
}

void Pairwise::rows(const Operand& a, Index first, const View<float>& values) {
  check_output(a, packed_array(values.data(), {size_of(values)}));
  in_batches(a, first, nullptr, [&](Range batch, const double* found) {
    gather(backend_.space, packed_array(found, {batch.size() * columns_}),
           values.data() + batch.begin * columns_);
  });
}

}  // namespace metrikos::distributions
