#include "metrikos/bench/soak_table.hpp"

#include <fmt/format.h>

#include "metrikos/bench/rows.hpp"
#include "metrikos/bench/statistics.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

constexpr std::size_t most_periods = 10;

/// The median of a figure in each period. A period has at least five rounds, unless there is only one.
Values by_period(const std::vector<const Json*>& rounds, const char* key) {
  const std::size_t count = greater<std::size_t>(1, lesser(most_periods, rounds.size() / 5));
  Values medians;
  for (std::size_t period = 0; period < count; ++period) {
    Values values;
    for (std::size_t k = period * rounds.size() / count; k < (period + 1) * rounds.size() / count; ++k) {
      if (const double value = rounds[k]->at(key).is_number() ? rounds[k]->at(key).get<double>() : 0; value > 0)
        values.push_back(value);
    }
    medians.push_back(estimate(values).median);
  }
  return medians;
}

}  // namespace

io::DisplayTable soak_table(const Json& results, const std::string& suite) {
  io::DisplayTable table{{"Computation", "Array Size", "Implementation", "Timed for", "Checks"}};
  for (std::size_t period = 1; period <= most_periods; ++period)
    table.headings.push_back(std::to_string(period));
  std::vector<const Json*> rounds;
  for (const Json& entry : results["benchmarks"]) {
    if (entry["suite"] != suite || !entry["verified"] ||
        (entry["role"] != "ours" && entry["role"] != "ceiling"))
      continue;
    if (entry["run_type"] == "iteration") {
      rounds.push_back(&entry);
      continue;
    }
    io::DisplayTable::Row speeds = {computation_of(entry), size_of_row(entry), implementation_of(entry),
                                    rounded(rounds.back()->at("elapsed"), " s"),
                                    io::dump(entry["verifications"])},
                          clocks = {"", "", "clock (MHz)", "", ""};
    const Values times = by_period(rounds, "real_time");
    for (const double time : times) speeds.push_back(shown(100 * times[0] / time, "{:.0f}%"));
    for (const double clock : by_period(rounds, "clock_mhz")) clocks.push_back(shown(clock, "{:.0f}"));
    table.rows.push_back(speeds);
    if (entry["role"] == "ours" && entry["clock_mhz"].get<double>() > 0) table.rows.push_back(clocks);
    rounds.clear();
  }
  for (io::DisplayTable::Row& row : table.rows) row.resize(table.headings.size());
  table.drop_empty_columns(3);
  return table;
}

}  // namespace metrikos::bench
