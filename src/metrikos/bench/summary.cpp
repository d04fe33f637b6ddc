#include "metrikos/bench/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "metrikos/bench/suite.hpp"
#include "metrikos/io/formats/csv.hpp"
#include "metrikos/io/formats/display_table.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

using Rows = std::vector<Json>;

/// Each workload's rows: measured, then not measured, then published. `source` says which.
std::vector<Rows> groups_of(const Json& results, const std::string& suite) {
  std::vector<Rows> groups;
  for (const char* source : {"benchmarks", "not_measured", "published"}) {
    for (Json row : results[source]) {
      if (row["suite"] != suite || (row.value("run_type", "") == "iteration" && row["verified"])) continue;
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

/// Three digits, without an exponent.
std::string rounded(double value, const char* unit = "") {
  if (!std::isfinite(value)) return "";
  return fmt::format("{:.{}f}{}", value, greater(0, 2 - static_cast<int>(std::floor(std::log10(value)))), unit);
}

void add_once(std::vector<std::string>& list, const std::string& text) {
  if (std::find(list.begin(), list.end(), text) == list.end()) list.push_back(text);
}

io::DisplayTable::Row cells_of(const Json& row, std::vector<std::string>& notes) {
  const std::string implementation = row["implementation"], workload = row["workload"];
  std::string time = rounded(number(row, "real_time"), " ms");
  if (row["source"] == "failed") {
    time = "FAILED";
    add_once(notes, fmt::format("FAILED: {}, {}.", row["name"].get<std::string>(),
                                row["error_message"].get<std::string>()));
  } else if (row["source"] == "not_measured") {
    time = "not measured";
    add_once(notes, fmt::format("{} was not measured: {}.", implementation, row["reason"].get<std::string>()));
  } else if (row["source"] == "published") {
    time = shown(row["real_time"], "{:.2f} ms");
  }
  const bool cached = row.value("fits_in_cache", false) && row["role"] == "ceiling";
  if (cached)
    add_once(notes, "In cache: the input fits in the last-level cache, so the ceiling is not that of memory.");
  if (std::isfinite(number(row, "nominal_fraction"))) {
    add_once(notes,
             "Nominal is GB/s as a share of the GPU's specified memory bandwidth. Unlike the ceiling, that "
             "figure pays nothing for a launch.");
  }
  return {row["title"].get<std::string>() + (workload.empty() ? "" : ", " + workload),
          fmt::format("{} {}", fmt::group_digits(row["n"].get<Index>()), row["precision"].get<std::string>()),
          implementation + (row["source"] == "published" ? ", published"
                            : cached                     ? ", in cache"
                                                         : ""),
          time,
          shown(100 * number(row, "spread"), "{:.1f}%"),
          rounded(number(row, "bytes_per_second") / 1e9),
          rounded(number(row, "items_per_second") / 1e6),
          shown(100 * number(row, "ceiling_fraction"), "{:.0f}%"),
          shown(100 * number(row, "nominal_fraction"), "{:.0f}%"),
          row.value("role", "") == "ceiling" ? "" : rounded(number(row, "speedup"), "x"),
          row.value("role", "") == "ceiling" ? "" : shown(number(row, "error"), "{:.1g}")};
}

io::DisplayTable table_of(const Suite& suite, const std::vector<Rows>& groups,
                          std::vector<std::string>& notes) {
  std::vector<std::string> details;
  for (const Rows& rows : groups) {
    for (const Json& row : rows) {
      const Json own = row.value("details", Json::object());
      for (const auto& item : own.items()) add_once(details, item.key());
    }
  }
  io::DisplayTable table{{"Computation", "Array Size", "Implementation", "Time", "Spread", "GB/s",
                          "M " + suite.items + "/s", "Ceiling", "Nominal",
                          suite.baseline.empty() ? "Speed-up" : "vs " + suite.baseline, "Error"}};
  table.headings.insert(table.headings.end(), details.begin(), details.end());
  for (const Rows& rows : groups) {
    if (!table.rows.empty()) table.rows.emplace_back();
    for (const Json& row : rows) {
      io::DisplayTable::Row& cells = table.rows.emplace_back(cells_of(row, notes));
      if (suite.items.empty()) cells[6].clear();
      for (const std::string& key : details)
        cells.push_back(row.value("details", Json::object()).value(key, ""));
    }
  }
  table.drop_empty_columns();
  return table;
}

std::string describe_machine(const Json& c) {
  const auto text = [&](const char* key) { return c[key].get<std::string>(); };
  return fmt::format("{} ({}), Kokkos {} {}, {} rank(s) of {} thread(s), commit {}",
                     text(c["gpu"] == "" ? "cpu" : "gpu"), text("isa"), text("kokkos"), text("backend"),
                     c["ranks"].get<int>(), c["threads"].get<int>(), text("commit"));
}

}  // namespace

std::string summary(const Json& results, bool markdown) {
  const auto line = [markdown](const std::string& text) {
    return (markdown ? "- " + io::markdown_text(text) : text) + "\n";
  };
  const Json& context = results["context"];
  std::string text = (markdown ? "# Metrikos results\n\n" : "") + line(describe_machine(context));
  if (!context["complete"]) text += line("Partial run: it stopped early, or is still going.");
  for (const Json& warning : context["warnings"]) text += line("Warning: " + warning.get<std::string>() + ".");
  text +=
      line(fmt::format("Time is the median of {} alternating rounds, Spread half their interquartile range, "
                       "Error relative to the reference.",
                       context["config"]["repetitions"].get<int>()));
  for (const Suite& suite : suites()) {
    const std::vector<Rows> groups = groups_of(results, suite.name);
    if (groups.empty()) continue;
    std::vector<std::string> notes = results["notes"].value(suite.name, std::vector<std::string>{});
    const io::DisplayTable table = table_of(suite, groups, notes);
    text += markdown ? "\n## " + suite.name + "\n\n" + table.markdown() : "\n" + table.text();
    if (!notes.empty()) text += "\n";
    for (const std::string& note : notes) text += line(note);
  }
  return text;
}

std::string summary_csv(const Json& results) {
  std::string text =
      "Computation,Array Size,Implementation,Time (ms),Spread,GB/s,Share of ceiling,Speed-up,Error,Items/s,"
      "Source,Suite,Metric,Variant,Precision,Workload,Note,Share of nominal\n";
  for (const Suite& suite : suites()) {
    for (const Rows& rows : groups_of(results, suite.name)) {
      for (const Json& row : rows) {
        const auto word = [&](const char* key) {
          return row.value(key, "").empty() ? "" : io::csv_text(row.value(key, ""));
        };
        const auto figure = [&](const char* key, double unit = 1) {
          return shown(number(row, key) / unit, "{:.6g}");
        };
        const io::DisplayTable::Row cells = {word("title"),
                                             io::dump(row["n"]),
                                             word("implementation"),
                                             figure("real_time"),
                                             figure("spread"),
                                             figure("bytes_per_second", 1e9),
                                             figure("ceiling_fraction"),
                                             figure("speedup"),
                                             figure("error"),
                                             figure("items_per_second"),
                                             word("source"),
                                             word("suite"),
                                             word("metric"),
                                             word("variant"),
                                             word("precision"),
                                             word("workload"),
                                             word("reason") + word("error_message"),
                                             figure("nominal_fraction")};
        text += fmt::format("{}\n", fmt::join(cells, ","));
      }
    }
  }
  return text;
}

}  // namespace metrikos::bench
