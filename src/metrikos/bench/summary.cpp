#include "metrikos/bench/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "metrikos/bench/soak_table.hpp"
#include "metrikos/bench/summary_tables.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

void add_notes(const Json& row, std::vector<std::string>& notes) {
  const auto text = [&](const char* key) { return row[key].get<std::string>(); };
  if (row["source"] == "failed")
    add_once(notes, fmt::format("FAILED: {}, {}.", text("name"), text("error_message")));
  if (row["source"] == "measured" && std::isnan(number(row, "real_time_low")))
    add_once(notes, "An interval needs six rounds.");
  if (row.value("noisy", false) && !row.value("busy", false)) {
    add_once(notes,
             "Noisy: the time, or its share of the ceiling, is unsure by over 20%. Use an idle node, or more "
             "repetitions or max_time.");
  }
  if (row.value("over_ceiling", false))
    add_once(notes, "(!): faster than the ceiling, so that was no bound in this run. Do not quote the share.");
  if (row.value("cold", false))
    add_once(notes, "Cold: each call reads another copy of the input, which no cache holds.");
  if (row.value("fits_in_cache", false) && row["role"] == "ceiling")
    add_once(notes, "In cache: the input fits in the last-level cache, so the ceiling is not that of memory.");
  if (std::isfinite(number(row, "cores_used"))) add_once(notes, "Cores: how many a peer kept busy.");
  if (std::isfinite(number(row, "imbalance")))
    add_once(notes, "Imbalance: the busiest rank's computing time over the mean, without their waiting.");
  if (std::isfinite(number(row, "nominal_fraction"))) {
    add_once(notes,
             "Nominal is GB/s as a share of the GPU's specified memory bandwidth. Unlike the ceiling, that "
             "figure pays nothing for a launch.");
  }
  if (!row.contains("links")) return;
  const Json& slowest = *std::max_element(row["links"].begin(), row["links"].end(),
                                          [](const Json& a, const Json& b) { return a["time"] < b["time"]; });
  notes.push_back(fmt::format("The slowest of {} pair(s) for {}: {} (rank {}) and {} (rank {}), at {}.",
                              row["links"].size(), size_of_row(row), slowest["hosts"][0].get<std::string>(),
                              slowest["ranks"][0].get<int>(), slowest["hosts"][1].get<std::string>(),
                              slowest["ranks"][1].get<int>(),
                              rounded(1e3 * slowest["time"].get<double>(), " µs")));
}

/// Text for a terminal, or Markdown.
class Page {
 public:
  explicit Page(bool markdown) : markdown_(markdown) {}

  bool is_markdown() const { return markdown_; }
  const std::string& text() const { return text_; }

  void line(const std::string& text) {
    if (std::exchange(needs_gap_, false)) text_ += "\n";
    text_ += markdown_ ? "- " + markdown_text(text) + "\n" : wrap_lines(text, terminal_width);
  }

  /// A terminal gets only a gap for a level of 1 or 2.
  void heading(int level, const std::string& title) {
    if (markdown_ || level > 2)
      text_ += (text_.empty() ? "" : "\n") + (markdown_ ? std::string(level, '#') + " " : "") + title + "\n";
    needs_gap_ = !text_.empty();
  }

  void table(const DisplayTable& table) {
    if (table.rows.empty()) return;
    text_ += "\n" + (markdown_ ? table.markdown() : table.text());
    needs_gap_ = true;
  }

 private:
  bool markdown_, needs_gap_ = false;
  std::string text_;
};

/// One line for a terminal, and each one's reason for Markdown.
void add_absent(Page& page, const std::vector<Rows>& groups) {
  std::vector<std::string> names, reasons, lines, skipped;
  for (const Rows& rows : groups) {
    for (const Json& row : rows) {
      if (row["source"] != "not_measured") continue;
      const std::string name = implementation_of(row), reason = row["reason"];
      if (row.contains("tuning")) {
        add_once(skipped, fmt::format("Skipped {}: {}.", name, reason));
        continue;
      }
      add_once(names, name.substr(0, name.find(" (")));
      add_once(reasons, reason);
      add_once(lines, fmt::format("{} was not measured: {}.", name, reason));
    }
  }
  if (!page.is_markdown() && !names.empty()) {
    lines = {fmt::format("Not measured: {} ({}).", fmt::join(names, "; "),
                         reasons.size() == 1 ? reasons[0] : "summary.md says why")};
  }
  for (const std::string& line : skipped) page.line(line);
  for (const std::string& line : lines) page.line(line);
}

void add_suite(Page& page, const Json& results, const Suite& suite) {
  const std::vector<Rows> groups = groups_of(results, suite.name);
  if (groups.empty()) return;
  std::vector<std::string> notes = results["notes"].value(suite.name, std::vector<std::string>{});
  const auto add_table = [&](const DisplayTable& table) {
    if (!table.rows.empty()) page.table(page.is_markdown() ? table : narrowed(table, notes));
  };
  page.heading(2, suite.name);
  add_table(measured_table(suite, groups));
  add_table(details_table(groups));
  if (const DisplayTable overhead = overhead_table(groups); !overhead.rows.empty()) {
    page.heading(3, "Kokkos's overhead: the portable time over the native, in paired rounds");
    add_table(overhead);
  }
  if (const DisplayTable soak = soak_table(results, suite.name);
      results["context"]["config"].value("duration", 0.0) > 0 && !soak.rows.empty()) {
    page.heading(3, "Speed against time");
    add_table(soak);
    notes.emplace_back("Each numbered column is an equal part of the rounds, against the speed in the first.");
  }
  if (const DisplayTable published = published_table(groups); !published.rows.empty()) {
    page.heading(3, "Published elsewhere, not measured here");
    page.table(published);
  }
  for (const Rows& rows : groups) {
    for (const Json& row : rows) add_notes(row, notes);
  }
  for (const std::string& note : notes) page.line(note);
  add_absent(page, groups);
}

std::string describe_machine(const Json& c) {
  const auto text = [&](const char* key) { return c[key].get<std::string>(); };
  const auto hosts = c.value("hosts", std::vector<std::string>{});
  const std::string where = hosts.empty()      ? "a simulated cluster"
                            : hosts.size() > 4 ? fmt::format("{} hosts", hosts.size())
                                               : fmt::format("{}", fmt::join(hosts, ", "));
  return fmt::format("{} ({}), Kokkos {} {}, {} rank(s) of {} thread(s) on {}, commit {}",
                     text(c["gpu"] == "" ? "cpu" : "gpu"), text("isa"), text("kokkos"), text("backend"),
                     c["ranks"].get<int>(), c["threads"].get<int>(), where, text("commit"));
}

/// A line for each host that is slow in any case, with its worst.
std::vector<std::string> slow_host_lines(const Json& results) {
  std::map<std::string, std::vector<std::pair<double, std::string>>> cases;
  for (const Json& entry : results["benchmarks"]) {
    const Json slow = entry.value("slow_hosts", Json::object());
    for (const auto& host : slow.items()) cases[host.key()].emplace_back(host.value(), entry["run_name"]);
  }
  std::vector<std::string> lines;
  for (const auto& [host, own] : cases) {
    const auto& [ratio, name] = *std::max_element(own.begin(), own.end());
    lines.push_back(
        fmt::format("SLOW HOST: {}, in {} case(s). In {} it took {:.2f} times as long as the others.", host,
                    own.size(), name, ratio));
  }
  return lines;
}

}  // namespace

std::string summary(const Json& results, bool markdown) {
  const Json& context = results["context"];
  Page page(markdown);
  page.heading(1, "Metrikos results");
  page.line(describe_machine(context));
  if (!context["complete"]) page.line("Partial run: it stopped early, or is still going.");
  for (const Json& warning : context["warnings"]) page.line("Warning: " + warning.get<std::string>() + ".");
  page.line("Time is the median of alternating rounds, with its 95% interval. Error is relative.");
  if (markdown) page.line("Spread is half the rounds' interquartile range.");
  for (const Suite& suite : suites()) add_suite(page, results, suite);
  const std::vector<std::string> slow = slow_host_lines(results);
  if (!slow.empty()) page.heading(2, "Slow hosts");
  for (const std::string& host : slow) page.line(host);
  return page.text();
}

}  // namespace metrikos::bench
