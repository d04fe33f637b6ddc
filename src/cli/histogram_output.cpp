#include "cli/histogram_output.hpp"

#include <cmath>
#include <variant>

#include "cli/each.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"
#include "metrikos/io/stored_rr.hpp"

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
           {"rd", found.rd.counts},
           {"rr", found.rr.counts},
           {"dd_weighted", found.dd.weighted},
           {"dr_weighted", found.dr.weighted},
           {"rd_weighted", found.rd.weighted},
           {"rr_weighted", found.rr.weighted}};
  }
  all.push_back({"xi", found.xi});
  const auto is_empty = [](const NamedArray& array) {
    return std::visit([](auto& x) { return x.empty(); }, array.values);
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_empty), all.end());
  return all;
}

/// What JSON and HDF5 hold of one result.
std::vector<NamedArray> arrays_of(const points::Result& result) {
  const points::Plan& plan = result.plan;
  const points::Correlation& found = result.found;
  const Shape bins = plan.has_columns() ? Shape{plan.rows(), plan.columns()} : Shape{plan.rows()};
  std::vector<NamedArray> all = {{"value", found.dd.counts, bins}};
  const auto add = [&](const std::string& name, const std::vector<double>& values, const Shape& shape) {
    if (!values.empty()) all.push_back({name, values, shape});
  };
  add("weighted", found.dd.weighted, bins);
  for (NamedArray& array : per_bin_arrays(result)) {
    if (array.name != "pairs" && array.name != "weighted")
      all.push_back({array.name, std::move(array.values), bins});
  }
  add("wp", found.wp, {plan.rows()});
  add("multipoles", found.multipoles, {3, plan.rows()});
  const auto size = static_cast<Index>(found.statistic().size());
  add("covariance", found.covariance, {size, size});
  add("region_estimates", found.region_estimates,
      {static_cast<Index>(found.region_estimates.size()) / greater<Index>(size, 1), size});
  return all;
}

/// With --each, all but the edges have a first axis of files.
std::vector<NamedArray> arrays_of(const Histograms& histograms) {
  const std::vector<points::Result>& results = histograms.results;
  std::vector<NamedArray> all = arrays_of(results[0]);
  points::Counts frames = {results[0].frames};
  for (std::size_t file = 1; file < results.size(); ++file) {
    const std::vector<NamedArray> next = arrays_of(results[file]);
    for (std::size_t k = 0; k < all.size(); ++k) {
      const auto append = [&](auto& values) {
        const auto& more = std::get<std::decay_t<decltype(values)>>(next.at(k).values);
        values.insert(values.end(), more.begin(), more.end());
      };
      std::visit(append, all[k].values);
    }
    frames.push_back(results[file].frames);
  }
  if (*std::max_element(frames.begin(), frames.end()) > 1) all.push_back({"frames", frames});
  for (NamedArray& array : all) {
    if (!histograms.files.empty()) array.shape.insert(array.shape.begin(), static_cast<Index>(results.size()));
  }
  const points::Plan& plan = results[0].plan;
  all.insert(all.begin() + 1, {"edges", plan.edges, {plan.rows() + 1}});
  if (plan.has_columns()) {
    all.insert(all.begin() + 2,
               {plan.second_axis().name + std::string("_edges"), plan.column_edges(), {plan.columns() + 1}});
  }
  return all;
}

/// The array that starts at `values` and has the dimensions of `shape` from `axis` on.
template <class T>
io::Json nested(const T* values, const Shape& shape, std::size_t axis = 0) {
  if (shape.empty()) return io::json_number(*values);
  if (axis + 1 == shape.size()) return io::json_numbers(values, shape[axis]);
  Index stride = 1;
  for (std::size_t inner = axis + 1; inner < shape.size(); ++inner) stride *= shape[inner];
  io::Json rows = io::Json::array();
  for (Index row = 0; row < shape[axis]; ++row) rows.push_back(nested(values + row * stride, shape, axis + 1));
  return rows;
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

/// A line for each bin if there are `by_bin` columns, and otherwise for each row of bins. A `file` is a first
/// cell, and only the first result has the heading.
std::string as_table(const points::Plan& plan, const std::vector<NamedArray>& by_bin,
                     const std::vector<NamedArray>& by_row, char separator, const std::string& file,
                     bool is_first) {
  const std::vector<double> column_edges = by_bin.empty() ? std::vector<double>() : plan.column_edges();
  const Index columns = column_edges.empty() ? 1 : plan.columns();
  const std::string kind = separator + std::string(plan.second_axis().name);
  const std::string line_start = file.empty() ? "\n" : "\n" + file + separator;
  std::string text = (file.empty() ? "" : std::string("file") + separator) + "from" + separator + "to" +
                     (column_edges.empty() ? "" : kind + "_from" + kind + "_to");
  for (const std::vector<NamedArray>* group : {&by_bin, &by_row}) {
    for (const NamedArray& column : *group) text += separator + column.name;
  }
  if (!is_first) text.clear();
  const auto append = [&](const std::vector<NamedArray>& group, Index k) {
    for (const NamedArray& column : group)
      std::visit([&](const auto& values) { append_number(text += separator, values[k]); }, column.values);
  };
  for (Index bin = 0; bin < plan.rows() * columns; ++bin) {
    append_number(text += line_start, plan.edges[bin / columns]);
    append_number(text += separator, plan.edges[bin / columns + 1]);
    for (Index k = 0; k < 2 && !column_edges.empty(); ++k)
      append_number(text += separator, column_edges[bin % columns + k]);
    append(by_bin, bin);
    append(by_row, bin / columns);
  }
  return text;
}

/// A CSV file is one table, so it repeats wp or the multipoles on every line of their row.
std::string as_text(const Histograms& histograms, Output::Kind kind) {
  const bool is_csv = kind == Output::Kind::csv;
  std::string table, summary;
  for (std::size_t k = 0; k < histograms.results.size(); ++k) {
    const points::Result& result = histograms.results[k];
    const std::string file = histograms.files.empty() ? "" : file_cell(histograms.files[k], kind);
    const std::vector<NamedArray> by_bin = per_bin_arrays(result), by_row = per_row_arrays(result);
    if (is_csv || !result.plan.has_columns() || by_row.empty()) {
      table += as_table(result.plan, by_bin, by_row, is_csv ? ',' : '\t', file, k == 0);
    } else {
      table += as_table(result.plan, by_bin, {}, '\t', file, k == 0);
      summary += as_table(result.plan, {}, by_row, '\t', file, k == 0);
    }
  }
  return table + '\n' + (summary.empty() ? "" : '\n' + summary + '\n');
}

}  // namespace

std::string json_members(const Histograms& histograms) {
  io::Json members;
  for (const NamedArray& array : arrays_of(histograms))
    members[array.name] =
        std::visit([&](const auto& all) { return nested(all.data(), array.shape); }, array.values);
  return io::dump_contents(members);
}

void write(const Histograms& histograms, Output& output) {
  if (output.kind() == Output::Kind::hdf5) output.open_hdf5(false);
  const Timed timed(output.seconds.write);
  world().on_root([&] {
    if (output.kind() == Output::Kind::json) return output.print_from_root("," + json_members(histograms));
    if (output.kind() != Output::Kind::hdf5) return output.print_from_root(as_text(histograms, output.kind()));
    std::vector<NamedArray> arrays = arrays_of(histograms);
    const auto add_list = [&](const char* name, const auto& list) {
      if (!list.empty()) arrays.push_back({name, list, {static_cast<Index>(list.size())}});
    };
    if (const auto& rr = histograms.results[0].found.random_pairs) {
      add_list(io::rr_record, rr->packed());
      add_list(io::rr_record_weighted, rr->tally.weighted);
    }
    for (const NamedArray& array : arrays)
      std::visit([&](const auto& all) { output.hdf5()->put(array.name, array.shape, all.data()); },
                 array.values);
  });
  if (!histograms.files.empty()) write_file_names(histograms.files, output);
}

}  // namespace metrikos::cli
