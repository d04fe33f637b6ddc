#include "cli/histogram_output.hpp"

#include <cmath>
#include <variant>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::cli {
namespace {

struct Named {
  std::string name;
  std::variant<points::Counts, std::vector<double>> values;
  Shape shape = {};
};

/// Those of mu or of pi.
std::vector<double> column_edges(const points::Plan& plan) {
  return plan.mu_bins > 0 ? points::spaced_edges(false, 0, 1, static_cast<double>(plan.mu_bins))
                          : plan.pi_edges;
}

/// The arrays that have a number for each bin.
std::vector<Named> of_each_bin(const PairResult& result) {
  const points::Correlation& found = result.found;
  std::vector<Named> all;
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
  const auto is_empty = [](const Named& own) {
    return std::visit([](auto& x) { return x.empty(); }, own.values);
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_empty), all.end());
  return all;
}

/// What JSON and HDF5 hold.
std::vector<Named> arrays_of(const PairResult& result) {
  const points::Plan& plan = result.plan;
  const points::Correlation& found = result.found;
  const Shape bins = plan.has_columns() ? Shape{plan.rows(), plan.columns()} : Shape{plan.rows()};
  std::vector<Named> all = {{"value", found.dd.counts, bins}, {"edges", plan.edges, {plan.rows() + 1}}};
  const auto add = [&](const std::string& name, const std::vector<double>& values, const Shape& shape) {
    if (!values.empty()) all.push_back({name, values, shape});
  };
  add(plan.mu_bins > 0 ? "mu_edges" : "pi_edges", column_edges(plan), {plan.columns() + 1});
  add("weighted", found.dd.weighted, bins);
  for (Named& own : of_each_bin(result)) {
    if (own.name != "pairs" && own.name != "weighted") all.push_back({own.name, std::move(own.values), bins});
  }
  add("wp", found.wp, {plan.rows()});
  add("multipoles", found.multipoles, {3, plan.rows()});
  const auto size = static_cast<Index>(found.statistic().size());
  add("covariance", found.covariance, {size, size});
  return all;
}

/// wp or the multipoles, and the errors: the columns that have a number for each row of bins.
std::vector<Named> of_each_row(const PairResult& result) {
  const points::Correlation& found = result.found;
  const std::vector<double>& values = found.statistic();
  const Index rows = result.plan.rows(), size = static_cast<Index>(values.size());
  std::vector<Named> all;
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
std::string as_table(const points::Plan& plan, const std::vector<Named>& by_bin,
                     const std::vector<Named>& by_row, char separator) {
  const std::vector<double> inner = by_bin.empty() ? std::vector<double>() : column_edges(plan);
  const Index columns = inner.empty() ? 1 : plan.columns();
  const std::string kind = separator + std::string(plan.mu_bins > 0 ? "mu" : "pi");
  std::string text =
      std::string("from") + separator + "to" + (inner.empty() ? "" : kind + "_from" + kind + "_to");
  for (const std::vector<Named>* group : {&by_bin, &by_row}) {
    for (const Named& column : *group) text += separator + column.name;
  }
  const auto append = [&](const std::vector<Named>& group, Index k) {
    for (const Named& column : group)
      std::visit([&](const auto& values) { append_number(text += separator, values[k]); }, column.values);
  };
  for (Index bin = 0; bin < plan.rows() * columns; ++bin) {
    append_number(text += '\n', plan.edges[bin / columns]);
    append_number(text += separator, plan.edges[bin / columns + 1]);
    for (Index k = 0; k < 2 && !inner.empty(); ++k) append_number(text += separator, inner[bin % columns + k]);
    append(by_bin, bin);
    append(by_row, bin / columns);
  }
  return text + '\n';
}

/// A CSV file is one table, so it repeats wp or the multipoles on every line of their row.
std::string as_text(const PairResult& result, bool is_csv) {
  const std::vector<Named> by_bin = of_each_bin(result), by_row = of_each_row(result);
  if (is_csv || !result.plan.has_columns() || by_row.empty())
    return as_table(result.plan, by_bin, by_row, is_csv ? ',' : '\t');
  return as_table(result.plan, by_bin, {}, '\t') + '\n' + as_table(result.plan, {}, by_row, '\t');
}

}  // namespace

std::string json_members(const PairResult& result) {
  io::Json members;
  for (const Named& array : arrays_of(result)) {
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

void write(const PairResult& result, Output& output) {
  if (output.kind() == Output::Kind::hdf5) output.open_hdf5(false);
  const Timed timed(output.seconds.write);
  world().on_root([&] {
    if (output.kind() == Output::Kind::json) return output.print_from_root("," + json_members(result));
    if (output.kind() != Output::Kind::hdf5)
      return output.print_from_root(as_text(result, output.kind() == Output::Kind::csv));
    for (const Named& array : arrays_of(result))
      std::visit([&](const auto& all) { output.hdf5()->put(array.name, array.shape, all.data()); },
                 array.values);
    if (result.frames > 1) output.hdf5()->put("frames", {}, &result.frames);
  });
}

}  // namespace metrikos::cli
