#include "cli/histogram_output.hpp"

#include <cmath>
#include <variant>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::cli {
namespace {

struct NamedArray {
  std::string name;
  std::variant<points::Counts, std::vector<double>> values;
  Shape shape = {};
};

/// The arrays that have a number for each bin.
std::vector<NamedArray> per_bin_arrays(const points::Result& result) {
  const points::Correlation& found = result.found;
  std::vector<NamedArray> all;
  if (found.rr.counts.empty()) {
    all = {{"pairs", found.dd.counts}, {"weighted", found.dd.weighted}};
  } else {
    all = {{"dd", found.dd.counts},
           {"dr", found.dr.counts},
           {"rr", found.rr.counts},
           {"dd_weighted", found.dd.weighted},
           {"dr_weighted", found.dr.weighted},
           {"rr_weighted", found.rr.weighted}};
  }
  all.push_back({"xi", found.xi});
  const auto is_empty = [](const NamedArray& array) {
    return std::visit([](auto& x) { return x.empty(); }, array.values);
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_empty), all.end());
  return all;
}

/// What JSON and HDF5 hold.
std::vector<NamedArray> arrays_of(const points::Result& result) {
  const points::Plan& plan = result.plan;
  const points::Correlation& found = result.found;
  const Shape bins = plan.has_columns() ? Shape{plan.rows(), plan.columns()} : Shape{plan.rows()};
  std::vector<NamedArray> all = {{"value", found.dd.counts, bins}, {"edges", plan.edges, {plan.rows() + 1}}};
  const auto add = [&](const std::string& name, const std::vector<double>& values, const Shape& shape) {
    if (!values.empty()) all.push_back({name, values, shape});
  };
  add(plan.second_axis().name + std::string("_edges"), plan.column_edges(), {plan.columns() + 1});
  add("weighted", found.dd.weighted, bins);
  for (NamedArray& array : per_bin_arrays(result)) {
    if (array.name != "pairs" && array.name != "weighted")
      all.push_back({array.name, std::move(array.values), bins});
  }
  add("wp", found.wp, {plan.rows()});
  add("multipoles", found.multipoles, {3, plan.rows()});
  const auto size = static_cast<Index>(found.statistic().size());
  add("covariance", found.covariance, {size, size});
  return all;
}

/// wp or the multipoles, and the errors: the columns that have a number for each row of bins.
std::vector<NamedArray> per_row_arrays(const points::Result& result) {
  const points::Correlation& found = result.found;
  const std::vector<double>& values = found.statistic();
  const Index rows = result.plan.rows(), size = static_cast<Index>(values.size());
  std::vector<NamedArray> all;
  if (&values == &found.xi && result.plan.has_columns()) return all;
  for (Index first = 0; first < size; first += rows) {
    const std::string name = !found.wp.empty()           ? "wp"
                             : !found.multipoles.empty() ? "xi" + std::to_string(2 * first / rows)
                                                         : "xi";
    if (name != "xi") all.push_back({name, std::vector(values.begin() + first, values.begin() + first + rows)});
    if (found.covariance.empty()) continue;
    std::vector<double> errors;
    for (Index k = first; k < first + rows; ++k) errors.push_back(std::sqrt(found.covariance[k * size + k]));
    all.push_back({name + "_error", errors});
  }
  return all;
}

/// A line for each bin if there are `by_bin` columns, and otherwise for each row of bins.
std::string as_table(const points::Plan& plan, const std::vector<NamedArray>& by_bin,
                     const std::vector<NamedArray>& by_row, char separator) {
  const std::vector<double> column_edges = by_bin.empty() ? std::vector<double>() : plan.column_edges();
  const Index columns = column_edges.empty() ? 1 : plan.columns();
  const std::string kind = separator + std::string(plan.second_axis().name);
  std::string text =
      std::string("from") + separator + "to" + (column_edges.empty() ? "" : kind + "_from" + kind + "_to");
  for (const std::vector<NamedArray>* group : {&by_bin, &by_row}) {
    for (const NamedArray& column : *group) text += separator + column.name;
  }
  const auto append = [&](const std::vector<NamedArray>& group, Index k) {
    for (const NamedArray& column : group)
      std::visit([&](const auto& values) { append_number(text += separator, values[k]); }, column.values);
  };
  for (Index bin = 0; bin < plan.rows() * columns; ++bin) {
    append_number(text += '\n', plan.edges[bin / columns]);
    append_number(text += separator, plan.edges[bin / columns + 1]);
    for (Index k = 0; k < 2 && !column_edges.empty(); ++k)
      append_number(text += separator, column_edges[bin % columns + k]);
    append(by_bin, bin);
    append(by_row, bin / columns);
  }
  return text + '\n';
}

/// A CSV file is one table, so it repeats wp or the multipoles on every line of their row.
std::string as_text(const points::Result& result, bool is_csv) {
  const std::vector<NamedArray> by_bin = per_bin_arrays(result), by_row = per_row_arrays(result);
  if (is_csv || !result.plan.has_columns() || by_row.empty())
    return as_table(result.plan, by_bin, by_row, is_csv ? ',' : '\t');
  return as_table(result.plan, by_bin, {}, '\t') + '\n' + as_table(result.plan, {}, by_row, '\t');
}

}  // namespace

std::string json_members(const points::Result& result) {
  io::Json members;
  for (const NamedArray& array : arrays_of(result)) {
    io::Json& member = members[array.name];
    const auto numbers = [&](Index first, Index count) {
      return std::visit([&](const auto& all) { return io::json_numbers(all.data() + first, count); },
                        array.values);
    };
    if (array.shape.size() == 1) member = numbers(0, array.shape[0]);
    for (Index row = 0; array.shape.size() == 2 && row < array.shape[0]; ++row)
      member.push_back(numbers(row * array.shape[1], array.shape[1]));
  }
  if (result.frames > 1) members["frames"] = result.frames;
  return io::dump_contents(members);
}

void write(const points::Result& result, Output& output) {
  if (output.kind() == Output::Kind::hdf5) output.open_hdf5(false);
  const Timed timed(output.seconds.write);
  world().on_root([&] {
    if (output.kind() == Output::Kind::json) return output.print_from_root("," + json_members(result));
    if (output.kind() != Output::Kind::hdf5)
      return output.print_from_root(as_text(result, output.kind() == Output::Kind::csv));
    for (const NamedArray& array : arrays_of(result))
      std::visit([&](const auto& all) { output.hdf5()->put(array.name, array.shape, all.data()); },
                 array.values);
    if (result.frames > 1) output.hdf5()->put("frames", {}, &result.frames);
  });
}

}  // namespace metrikos::cli
