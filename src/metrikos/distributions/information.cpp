#include "metrikos/distributions/information.hpp"

#include "metrikos/core/gather.hpp"
#include "metrikos/distributions/lines.hpp"
#include "metrikos/distributions/shapes.hpp"

namespace metrikos::distributions {
namespace {

/// Multiplies by a power of two, so that the product of two sums neither overflows nor is likely to underflow.
void rescale(std::vector<double>& sums, const std::string& name) {
  double largest = 0;
  for (double& sum : sums) largest = greater(largest, sum = std::isnan(sum) ? 0 : sum);
  if (std::isinf(largest)) throw InputError(name + " has a row or a column whose sum overflows");
  for (double& sum : sums) sum = largest > 0 ? std::ldexp(sum, 150 - std::ilogb(largest)) : 0;
}

/// The cells that are not stored become one last pair of weights.
double of_sparse(const ExecutionSpace& space, const Plan& plan, const SparseMatrix& table, const Inputs& inputs,
                 Workspace& workspace) {
  HostLines lines = on_host(
      space, workspace, lines_of(space, workspace, table, table.by_rows, inputs.names[0], "distributions::p"));
  reject_bad_value(lines, table.by_rows, plan, inputs, 0);
  require_memory(32.0 * static_cast<double>(table.lines() + table.width()),
                 "a sum for each row and column of " + inputs.names[0]);
  const auto for_each_cell = [&](const auto& body) {
    lines.for_each([&](Index line, Index k) { body(line, lines.indices[k], lines.values[k]); });
  };
  std::vector<DoubleDouble> exact[2] = {std::vector<DoubleDouble>(table.lines()),
                                        std::vector<DoubleDouble>(table.width())};
  for_each_cell([&](Index line, Index index, double& weight) {
    if (std::isnan(weight) && plan.nan == NanPolicy::omit) weight = 0;
    exact[0][line] += weight;
    exact[1][index] += weight;
  });
  std::vector<double> sums[2], expected;
  DoubleDouble totals[2];
  for (int k = 0; k < 2; ++k) {
    for (const DoubleDouble& sum : exact[k]) sums[k].push_back(sum.value());
    rescale(sums[k], inputs.names[0]);
    for (const double sum : sums[k]) totals[k] += sum;
  }
  expected.reserve(lines.values.size() + 1);
  DoubleDouble rest;
  const auto add_product = [&](double a, double b) { (rest += a * b) += std::fma(a, b, -(a * b)); };
  add_product(totals[0].high, totals[1].high);
  rest += totals[0].high * totals[1].low + totals[0].low * totals[1].high;
  for_each_cell([&](Index line, Index index, double) {
    expected.push_back(greater(sums[0][line] * sums[1][index], 0x1p-1000));
    add_product(-sums[0][line], sums[1][index]);
  });
  lines.values.push_back(0);
  expected.push_back(greater(rest.value(), 0.0));
  const Shape shape = {static_cast<Index>(expected.size())};
  return compute(
      space, plan,
      packed_array(workspace.upload(space, "distributions::paired first", lines.values).data(), shape),
      packed_array(workspace.upload(space, "distributions::paired second", expected).data(), shape),
      {shape, inputs.names}, workspace);
}

}  // namespace

Plan information_plan(Options options) {
  if (options.alpha) throw InputError("mutual-information takes no alpha");
  if (options.logs) throw InputError("mutual-information takes weights, not their logarithms");
  if (!options.normalize) throw InputError("mutual-information always normalises its table");
  options.metric = Metric::kl;
  return make_plan(options);
}

void require_table(const Inputs& inputs) {
  if (inputs.shape.size() != 2) {
    throw InputError("mutual information needs a table of two dimensions, but " + inputs.names[0] +
                     " has the shape " + describe(inputs.shape));
  }
  if (element_count(inputs.shape) == 0) throw InputError(inputs.names[0] + " is empty");
}

void sum_along(const ExecutionSpace& space, const Plan& plan, const AnyArray& part, const Inputs& inputs,
               View<double> sums, Workspace& workspace) {
  const Plan totals{Metric::kl, Formula::totals, 2, false, 0, 1, true, true, false, plan.nan};
  if (!is_single_type(part.element)) return compute_along(space, totals, part, part, inputs, sums, workspace);
  // Doubles as the second input have the sums taken in f64.
  const View<double> ones = workspace.get<double>("distributions::ones", part.shape.back());
  device::fill(space, ones, 1);
  compute_along(space, totals, part, broadcast(packed_array(ones.data(), {size_of(ones)}), part.shape), inputs,
                sums, workspace);
}

Source independent_table(const ExecutionSpace& space, Workspace& workspace, std::vector<double> row_sums,
                         std::vector<double> column_sums, const std::string& name) {
  rescale(row_sums, name);
  rescale(column_sums, name);
  return {workspace.upload(space, "distributions::row sums", row_sums).data(),
          ElementType::f64,
          0,
          1,
          workspace.upload(space, "distributions::column sums", column_sums).data(),
          static_cast<Index>(column_sums.size())};
}

double mutual_information(const ExecutionSpace& space, const Plan& plan, const Operand& table,
                          const Inputs& inputs, Workspace& workspace) {
  require_table(inputs);
  if (const auto* const sparse = std::get_if<SparseMatrix>(&table))
    return of_sparse(space, plan, *sparse, inputs, workspace);
  AnyArray cells = std::get<AnyArray>(table);
  std::vector<double> sums[2];
  for (const std::size_t axis : {1, 0}) {
    Inputs sliced = inputs;
    sliced.axis = axis;
    const View<double> own = workspace.get<double>("distributions::marginal", inputs.shape[1 - axis]);
    sum_along(space, plan, cells, sliced, own, workspace);
    sums[1 - axis] = download(space, own);
  }
  if (!cells.is_packed() && transposed(cells).is_packed()) {
    cells = transposed(cells);
    std::swap(sums[0], sums[1]);
  }
  const Source joint = cells.is_packed()
                           ? Source{cells.data, cells.element}
                           : source_of(gathered<double>(space, workspace, "distributions::p", cells).data());
  const Stretch input{joint, independent_table(space, workspace, sums[0], sums[1], inputs.names[0]),
                      cells.size()};
  return evaluate(plan, Precision::f64, inputs,
                  [&](const Pass& pass) { return partial(space, pass, input, workspace); });
}

}  // namespace metrikos::distributions
