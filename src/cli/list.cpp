#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/program.hpp"
#include "metrikos/core/display_table.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/distributions/metric.hpp"
#include "metrikos/strings/metric.hpp"

namespace metrikos::cli {
namespace {

DisplayTable metric_table() {
  DisplayTable table{{"Metric", "Of", "Value"}};
  for (const auto& metric : distributions::metrics)
    table.rows.push_back({metric.name, "distributions", metric.meaning});
  table.rows.push_back(
      {"mutual-information", "distributions", "KL of a table from the product of its marginals"});
  for (const auto& metric : strings::metrics) table.rows.push_back({metric.name, "strings", metric.meaning});
  table.rows.push_back({"pair-counts", "points", "pairs in each bin of distance"});
  return table;
}

}  // namespace

std::string family_of(const std::string& metric) {
  std::vector<std::string> names;
  for (const DisplayTable::Row& row : metric_table().rows) {
    if (row[0] == metric) return row[1];
    names.push_back(row[0]);
  }
  throw InputError(fmt::format("there is no metric '{}'; choose from {}", metric, fmt::join(names, ", ")));
}

int list() {
  if (world().is_root())
    fmt::print("{}\nSuites and variants, as a config with every default:\n\n", metric_table().text());
  return list_suites();
}

}  // namespace metrikos::cli
