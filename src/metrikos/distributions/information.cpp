#include "metrikos/distributions/information.hpp"

#include "metrikos/distributions/axis/along.hpp"
#include "metrikos/distributions/sparse/csr.hpp"

namespace metrikos::distributions {
namespace detail {

struct NanAsZero {
  Source cells;
  double* out;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const double cell = cells[i];
    out[i] = cell == cell ? cell : 0;
  }
};

}  // namespace detail

namespace {

/// The cells that are copied at a time, in whole blocks. It is also the longest marginal that is held.
constexpr Index tile_cells = 64 * block_size;

/// Multiplies by a power of two, so that the product of two sums neither overflows nor is likely to underflow.
/// The power is set by the largest sum, or by `reference` if the sums are only a part of a marginal.
void rescale(std::vector<double>& sums, const std::string& name, std::optional<double> reference = {}) {
  double largest = 0;
  for (double& sum : sums) largest = greater(largest, sum = std::isnan(sum) ? 0 : sum);
  if (std::isinf(largest)) throw InputError(name + " has a row or a column whose sum overflows");
  largest = reference.value_or(largest);
  // Two factors, since the power may be past the range of one.
  const int power = largest > 0 ? 150 - std::ilogb(largest) : 0;
  const double first = std::ldexp(1.0, power / 2), second = std::ldexp(1.0, power - power / 2);
  for (double& sum : sums) sum = sum * first * second;
}

ProductOfMarginals uploaded(const Backend& backend, const std::vector<double>& row_sums,
                            const std::vector<double>& column_sums) {
  return {backend.workspace.upload(backend.space, "distributions::row sums", row_sums).data(),
          backend.workspace.upload(backend.space, "distributions::column sums", column_sums).data(),
          static_cast<Index>(column_sums.size())};
}

double of_long(const Backend& backend, const Plan& plan, const AnyArray& cells, const Inputs& inputs) {
  LongTable table(backend, plan, inputs);
  const auto tile = [&](Index k) {
    const auto [start, count] = table.tile(k);
    const AnyArray rows = rows_of(cells, {start[0], start[0] + count[0]});
    return transposed(rows_of(transposed(rows), {start[1], start[1] + count[1]}));
  };
  // The sums of a tile have the bits that they would have if it came from a file.
  const auto packed_tile = [&](Index k) { return packed_pair(backend, tile(k), tile(k)).first; };
  for (Index k = 0; k < table.tiles(); ++k) table.add_sums(table.sums_of(k, packed_tile(k)));
  return evaluate(plan, Precision::f64, inputs, [&](const Pass& pass) {
    Partial sums;
    for (Index k = 0; k < table.tiles(); ++k) sums += table.partial(pass, k, packed_tile(k));
    return sums;
  });
}

/// The cells that are not stored become one last pair of weights.
double of_sparse(const Backend& backend, const Plan& plan, const SparseMatrix& table, const Inputs& inputs) {
  HostCsr lines = on_host(backend, as_csr(backend, table, table.by_rows, inputs.names[0], "distributions::p"));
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
    expected.push_back(greater(sums[0][line] * sums[1][index], ProductOfMarginals::least_cell));
    add_product(-sums[0][line], sums[1][index]);
  });
  lines.values.push_back(0);
  expected.push_back(greater(rest.value(), 0.0));
  const Shape shape = {static_cast<Index>(expected.size())};
  const auto upload = [&](const char* label, const std::vector<double>& weights) {
    return packed_array(backend.workspace.upload(backend.space, label, weights).data(), shape);
  };
  return compute(backend, plan, upload("distributions::paired first", lines.values),
                 upload("distributions::paired second", expected), {shape, inputs.names});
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

std::vector<double> marginal_of(const Backend& backend, const Plan& plan, const AnyArray& part,
                                const Inputs& inputs) {
  const Plan totals{Metric::kl, Formula::totals, 2, false, 0, 1, true, true, false, plan.nan};
  const View<double> sums =
      backend.workspace.get<double>("distributions::marginal", part.shape.at(1 - inputs.axis.value()));
  AnyArray second = part;
  if (is_single_type(part.element)) {  // doubles as the second input have the sums taken in f64
    const View<double> ones = backend.workspace.get<double>("distributions::ones", part.shape.back());
    simt::fill(backend.space, ones, 1);
    second = broadcast(packed_array(ones.data(), {size_of(ones)}), part.shape);
  }
  compute_along(backend, totals, part, second, inputs, sums);
  std::vector<double> marginal = download(backend.space, sums);
  for (double& sum : marginal) sum = std::isnan(sum) ? 0 : sum;  // of a slice with no weight
  return marginal;
}

ProductOfMarginals product_of(const Backend& backend, std::vector<double> row_sums,
                              std::vector<double> column_sums, const std::string& name) {
  rescale(row_sums, name);
  rescale(column_sums, name);
  return uploaded(backend, row_sums, column_sums);
}

Partial table_partial(const Backend& backend, const Pass& pass, const Segment& cells) {
  if (!pass.omits_nan) return backend.partial(pass, cells);
  Partial sums;
  for (Index first = 0; first < cells.size; first += tile_cells) {
    Segment part = cells.part(first, tile_cells);
    double* const copy = backend.workspace.get<double>("distributions::without NaN", part.size).data();
    spread(backend.space, "metrikos::distributions::omit", part.size, 1, detail::NanAsZero{part.p, copy});
    part.p = part.q = source_of(copy);
    sums += backend.partial(pass, part);
  }
  return sums;
}

bool LongTable::is_long(const Shape& shape) { return greater(shape[0], shape[1]) > tile_cells; }

LongTable::LongTable(const Backend& backend, const Plan& plan, Inputs table)
    : backend_(backend),
      plan_(plan),
      table_(std::move(table)),
      long_axis_(table_.shape[0] >= table_.shape[1] ? 0 : 1),
      step_(greater<Index>(1, tile_cells / table_.shape[short_axis()])),
      short_marginal_(table_.shape[short_axis()]) {}

Box LongTable::tile(Index k) const {
  Box box = whole_box(table_.shape);
  box.start[long_axis_] = k * step_;
  box.count[long_axis_] = lesser(step_, table_.shape[long_axis_] - k * step_);
  return box;
}

std::vector<double> LongTable::marginal(Index k, const AnyArray& cells, std::size_t axis) const {
  return marginal_of(backend_, plan_, cells, {cells.shape, table_.names, tile(k).start, axis});
}

std::vector<double> LongTable::sums_of(Index k, const AnyArray& cells) const {
  return marginal(k, cells, long_axis_);
}

void LongTable::add_sums(const std::vector<double>& sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    DoubleDouble& sum = short_marginal_[i % short_marginal_.size()];
    if (std::isinf((sum += sums[i]).high))
      throw InputError(table_.names[0] + " has a row or a column whose sum overflows");
  }
}

Partial LongTable::partial(const Pass& pass, Index k, const AnyArray& cells) const {
  std::vector<double> across, along = marginal(k, cells, short_axis());
  for (const DoubleDouble& sum : short_marginal_) across.push_back(sum.value());
  rescale(along, table_.names[0], *std::max_element(across.begin(), across.end()));
  rescale(across, table_.names[0]);
  const Source joint{cells.data, cells.element};
  const ProductOfMarginals product =
      long_axis_ == 0 ? uploaded(backend_, along, across) : uploaded(backend_, across, along);
  return table_partial(backend_, pass, {joint, joint, cells.size(), 0, product});
}

double mutual_information(const Backend& backend, const Plan& plan, const Operand& table,
                          const Inputs& inputs) {
  require_table(inputs);
  if (const auto* const sparse = std::get_if<SparseMatrix>(&table))
    return of_sparse(backend, plan, *sparse, inputs);
  AnyArray cells = std::get<AnyArray>(table);
  if (LongTable::is_long(inputs.shape)) return of_long(backend, plan, cells, inputs);
  std::vector<double> sums[2];
  for (const std::size_t axis : {1, 0}) {
    Inputs sliced = inputs;
    sliced.axis = axis;
    sums[1 - axis] = marginal_of(backend, plan, cells, sliced);
  }
  if (!cells.is_packed() && transposed(cells).is_packed()) {
    cells = transposed(cells);
    std::swap(sums[0], sums[1]);
  }
  cells = packed_pair(backend, cells, cells).first;
  const Source joint{cells.data, cells.element};
  const Segment input{joint, joint, cells.size(), 0,
                      product_of(backend, std::move(sums[0]), std::move(sums[1]), inputs.names[0])};
  return evaluate(plan, Precision::f64, inputs,
                  [&](const Pass& pass) { return table_partial(backend, pass, input); });
}

}  // namespace metrikos::distributions
