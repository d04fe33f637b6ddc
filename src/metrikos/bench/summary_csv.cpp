#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/bench/rows.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/bench/summary.hpp"
#include "metrikos/core/display_table.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

using CsvCells = std::vector<std::pair<const char*, std::string>>;

/// Each column's heading and cell. New columns go at the end.
CsvCells columns_of(const Json& row, const Json& context) {
  const auto cell = [](const std::string& text) { return text.empty() ? "" : csv_text(text); };
  const auto word = [&](const char* key) { return cell(row.value(key, "")); };
  const auto figure = [&](const char* key, double unit = 1) {
    return shown(number(row, key) / unit, "{:.6g}");
  };
  const auto plain = [&](const char* key) { return row.contains(key) ? io::dump(row[key]) : ""; };
  const auto own = [&](const std::string& text) { return row.value("source", "") == "published" ? "" : text; };
  std::vector<std::string> slow;
  const Json slow_hosts = row.value("slow_hosts", Json::object());
  for (const auto& host : slow_hosts.items()) slow.push_back(host.key());
  const auto hosts = context.value("hosts", std::vector<std::string>{});
  return {{"Computation", word("title")},
          {"Array Size", plain("n")},
          {"Implementation", word("implementation")},
          {"Time (ms)", figure("real_time")},
          {"Spread", figure("spread")},
          {"GB/s", figure("bytes_per_second", 1e9)},
          {"Share of ceiling", figure("ceiling_fraction")},
          {"Speed-up", figure("speedup")},
          {"Error", figure("error")},
          {"Items/s", figure("items_per_second")},
          {"Source", word("source")},
          {"Suite", word("suite")},
          {"Metric", word("metric")},
          {"Variant", word("variant")},
          {"Precision", word("precision")},
          {"Workload", word("workload")},
          {"Note", word("reason") + word("error_message") +
                       (row.value("over_ceiling", false) ? "over the ceiling" : "")},
          {"Share of nominal", figure("nominal_fraction")},
          {"Host", own(cell(fmt::format("{}", fmt::join(hosts, " "))))},
          {"Date", own(context.value("date", ""))},
          {"Ranks", own(io::dump(context["ranks"]))},
          {"Threads", own(io::dump(context["threads"]))},
          {"Slow hosts", cell(fmt::format("{}", fmt::join(slow, "; ")))},
          {"Noisy", plain("noisy")},
          {"Time low (ms)", figure("real_time_low")},
          {"Time high (ms)", figure("real_time_high")},
          {"Share low", figure("ceiling_fraction_low")},
          {"Share high", figure("ceiling_fraction_high")},
          {"GFLOP/s", figure("operations_per_second", 1e9)},
          {"Cores used", figure("cores_used")},
          {"Clock (MHz)", figure("clock_mhz")},
          {"Busy", plain("busy")},
          {"Tuning", word("tuning")},
          {"Overhead", figure("overhead")},
          {"Overhead low", figure("overhead_low")},
          {"Overhead high", figure("overhead_high")},
          {"Imbalance", figure("imbalance")}};
}

}  // namespace

std::string summary_csv(const Json& results) {
  std::string text;
  const auto add_line = [&](const Json& row, bool headings) {
    std::vector<std::string> cells;
    for (const auto& [heading, cell] : columns_of(row, results["context"]))
      cells.push_back(headings ? heading : cell);
    text += fmt::format("{}\n", fmt::join(cells, ","));
  };
  add_line(Json::object(), true);
  for (const Suite& suite : suites()) {
    for (const Rows& rows : groups_of(results, suite.name)) {
      for (const Json& row : rows) add_line(row, false);
    }
  }
  return text;
}

}  // namespace metrikos::bench
