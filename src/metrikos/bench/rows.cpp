#include "metrikos/bench/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace metrikos::bench {

using io::Json;

std::vector<Rows> groups_of(const Json& results, const std::string& suite) {
  std::vector<Rows> groups;
  for (const char* source : {"benchmarks", "not_measured", "published"}) {
    for (const Json& entry : results[source]) {
      if (entry["suite"] != suite || (entry.value("run_type", "") == "iteration" && entry["verified"]))
        continue;
      Json row = entry;
      row["source"] = !row.contains("verified") ? source : row["verified"] ? "measured" : "failed";
      const auto group = std::find_if(groups.begin(), groups.end(), [&](const Rows& rows) {
        const auto keys = {"metric", "workload", "precision", "n"};
        return std::all_of(keys.begin(), keys.end(), [&](const char* key) { return rows[0][key] == row[key]; });
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(row);
    }
  }
  return groups;
}

double number(const Json& row, const char* key) {
  return row.contains(key) && row[key].is_number() && (row["source"] != "failed" || key == std::string("error"))
             ? row[key].get<double>()
             : not_a_number;
}

std::string shown(double value, const char* pattern) {
  return std::isfinite(value) ? fmt::format(fmt::runtime(pattern), value) : "";
}

std::string rounded(double value, const char* unit) {
  if (!std::isfinite(value)) return "";
  return fmt::format("{:.{}f}{}", value,
                     greater(0, 2 - static_cast<int>(std::floor(std::log10(value > 0 ? value : 1)))), unit);
}

std::string computation_of(const Json& row) {
  const std::string workload = row["workload"];
  return row["title"].get<std::string>() + (workload.empty() || workload == "bytes" ? "" : ", " + workload);
}

std::string implementation_of(const Json& row) {
  std::string tuning = row.value("tuning", "");
  std::replace(tuning.begin(), tuning.end(), '/', ' ');
  return row["implementation"].get<std::string>() + (tuning.empty() ? "" : ", " + tuning);
}

std::string size_of_row(const Json& row) {
  return fmt::format("{} {}", fmt::group_digits(row["n"].get<Index>()),
                     row[row["workload"] == "bytes" ? "workload" : "precision"].get<std::string>());
}

}  // namespace metrikos::bench
