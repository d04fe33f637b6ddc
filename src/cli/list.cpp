#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "metrikos/bench/config.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/bench/table.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/distributions/metric.hpp"

namespace metrikos::cli {
namespace {

bench::Table metric_table() {
  bench::Table table{{"Metric", "Of", "Value"}};
  for (const auto& metric : distributions::metrics)
    table.rows.push_back({metric.name, "distributions", metric.meaning});
  table.rows.push_back({"jaro", "strings", "Jaro similarity of every pair"});
  table.rows.push_back({"jaro-winkler", "strings", "the same, with a bonus for a common prefix"});
  table.rows.push_back({"pair-counts", "points", "pairs in each bin of distance"});
  return table;
}

}  // namespace

std::string family_of(const std::string& metric) {
  std::vector<std::string> names;
  for (const bench::Table::Row& row : metric_table().rows) {
    if (row[0] == metric) return row[1];
    names.push_back(row[0]);
  }
  throw InputError(fmt::format("there is no metric '{}'; choose from {}", metric, fmt::join(names, ", ")));
}

int list() {
  if (!world().is_root()) return 0;
  fmt::print("{}\nSuites and variants, as a config with every default:\n\n{}", metric_table().text(),
             bench::general_defaults);
  for (const bench::Suite& suite : bench::suites()) {
    fmt::print("\n[{}]  # {}\n{}", suite.name, suite.about, suite.defaults);
    if (suite.defaults.find("variants =") == std::string::npos)
      fmt::print("variants = [\"{}\"]\n", fmt::join(suite.variants, "\", \""));
  }
  return 0;
}

}  // namespace metrikos::cli
