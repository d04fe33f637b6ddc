#include "metrikos/bench/soak_table.hpp"

#include "metrikos/bench/rows.hpp"
#include "metrikos/bench/statistics.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

/// by_period() of one field of the rounds. A null, which stands for NaN, is left out.
std::vector<double> periods_of(const std::vector<const Json*>& rounds, const char* key) {
  std::vector<double> figures;
  figures.reserve(rounds.size());
  for (const Json* const round : rounds)
    figures.push_back(round->at(key).is_number() ? round->at(key).get<double>() : 0);
  return by_period(figures);
}

}  // namespace

DisplayTable soak_table(const Json& results, const std::string& suite) {
  DisplayTable table{{"Computation", "Array Size", "Implementation", "Timed for", "Checks"}};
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
    DisplayTable::Row speeds = {computation_of(entry), size_of_row(entry), implementation_of(entry),
                                rounded(rounds.back()->at("elapsed"), " s"), io::dump(entry["verifications"])},
                      clocks = {"", "", "clock (MHz)", "", ""};
    const std::vector<double> times = periods_of(rounds, "real_time");
    for (const double time : times) speeds.push_back(shown(100 * times[0] / time, "{:.0f}%"));
    for (const double clock : periods_of(rounds, "clock_mhz")) clocks.push_back(shown(clock, "{:.0f}"));
    table.rows.push_back(speeds);
    if (entry["role"] == "ours" && entry["clock_mhz"].get<double>() > 0) table.rows.push_back(clocks);
    rounds.clear();
  }
  for (DisplayTable::Row& row : table.rows) row.resize(table.headings.size());
  table.drop_empty_columns(3);
  return table;
}

}  // namespace metrikos::bench
