#include "metrikos/bench/summary_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace metrikos::bench {

using io::Json;

namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;

Cells naming_cells(const Json& row) {
  return {{"Computation", computation_of(row)},
          {"Array Size", size_of_row(row)},
          {"Implementation", implementation_of(row)}};
}

std::string share_cell(const Json& row) {
  const double percent = 100 * number(row, "ceiling_fraction");
  return (percent > 999 ? ">999%" : shown(percent, "{:.0f}%")) +
         (row.value("over_ceiling", false) ? " (!)" : "");
}

Cells measured_cells(const Json& row, const Suite& suite) {
  const auto unless = [](bool hidden, const std::string& text) { return hidden ? "" : text; };
  const auto time = [&](const char* key) { return rounded((suite.of_hardware ? 1e3 : 1) * number(row, key)); };
  const auto percent = [&](const char* key) { return shown(100 * number(row, key), "{:.0f}"); };
  const bool is_ceiling = row["role"] == "ceiling", is_noisy = row.value("noisy", false);
  const double operations = number(row, "operations_per_second"), items = number(row, "items_per_second");
  Cells cells = naming_cells(row);
  if (is_ceiling && row.value("fits_in_cache", false)) cells.back().second += ", in cache";
  cells.insert(
      cells.end(),
      {{"Time", row["source"] == "failed" ? "FAILED" : time("real_time") + (suite.of_hardware ? " µs" : " ms")},
       {"Interval",
        unless(time("real_time_low").empty(), time("real_time_low") + "-" + time("real_time_high"))},
       {"Each", unless(!suite.of_hardware || operations > 0, rounded(1e6 / items, " µs"))},
       {"Spread", shown(100 * number(row, "spread"), "{:.1f}%")},
       {"GB/s", rounded(number(row, "bytes_per_second") / 1e9)},
       {"GFLOP/s", unless(!suite.of_hardware, rounded(operations / 1e9))},
       {"M " + suite.items + "/s", unless(suite.items.empty(), rounded(items / 1e6))},
       {"Ceiling", share_cell(row)},
       {"Its interval", unless(row["role"] != "ours" || percent("ceiling_fraction_low").empty(),
                               percent("ceiling_fraction_low") + "-" + percent("ceiling_fraction_high") + "%")},
       {"Nominal", shown(100 * number(row, "nominal_fraction"), "{:.0f}%")},
       {suite.baseline.empty() ? "Speed-up" : "vs " + suite.baseline,
        unless(is_ceiling, rounded(number(row, "speedup"), "x"))},
       {"Cores", shown(number(row, "cores_used"), "{:.1f}")},
       {"Cores allowed", shown(number(row, "cores_allowed"), "{:.0f}")},
       {"Imbalance", shown(number(row, "imbalance"), "{:.2f}")},
       {"Error", unless(is_ceiling, shown(number(row, "error"), "{:.1g}"))},
       {"Note", row.value("busy", false) ? "busy" : unless(!is_noisy, "noisy")}});
  return cells;
}

/// `cells_of(row)` is empty for a row that is left out. A column that only some rows have is empty in the
/// others.
template <class CellsOf>
DisplayTable table_of(const std::vector<Rows>& groups, const CellsOf& cells_of) {
  DisplayTable table;
  for (const Rows& rows : groups) {
    for (const Json& row : rows) {
      const Cells cells = cells_of(row);
      if (!cells.empty()) table.rows.emplace_back();
      for (const auto& [heading, text] : cells) {
        add_once(table.headings, heading);
        table.rows.back().resize(table.headings.size());
        table.rows
            .back()[std::find(table.headings.begin(), table.headings.end(), heading) - table.headings.begin()] =
            text;
      }
    }
  }
  for (DisplayTable::Row& row : table.rows) row.resize(table.headings.size());
  // Those that name a row stay, even if a user's benchmark leaves them empty.
  table.drop_empty_columns(3);
  return table;
}

}  // namespace

DisplayTable measured_table(const Suite& suite, const std::vector<Rows>& groups) {
  const auto time = [](const Json& row) {
    return row["source"] == "measured" ? number(row, "real_time") : infinity;
  };
  std::vector<Rows> sorted = groups;
  for (Rows& rows : sorted) {
    if (!suite.keeps_order)
      std::stable_sort(rows.begin(), rows.end(),
                       [&](const Json& a, const Json& b) { return time(a) < time(b); });
  }
  return table_of(
      sorted, [&](const Json& row) { return row.contains("verified") ? measured_cells(row, suite) : Cells(); });
}

DisplayTable overhead_table(const std::vector<Rows>& groups) {
  // Equal code differs by about this much, from where the linker puts it.
  constexpr double margin = 1.02;
  return table_of(groups, [](const Json& row) {
    const double low = number(row, "overhead_low"), high = number(row, "overhead_high");
    Cells cells = naming_cells(row);
    cells.insert(cells.end(), {{"Over native", shown(number(row, "overhead"), "{:.2f}")},
                               {"Interval", std::isnan(low) ? "" : fmt::format("{:.2f}-{:.2f}", low, high)},
                               {"Note", row.value("busy", false) ? "busy"
                                        : low > margin           ? "slower"
                                        : high < 1 / margin      ? "faster"
                                                                 : ""}});
    return row.contains("overhead") ? cells : Cells();
  });
}

DisplayTable details_table(const std::vector<Rows>& groups) {
  return table_of(groups, [](const Json& row) {
    const Json details = row.value("details", Json::object());
    Cells cells = details.empty() ? Cells() : naming_cells(row);
    for (const auto& item : details.items()) cells.emplace_back(item.key(), item.value());
    return cells;
  });
}

DisplayTable published_table(const std::vector<Rows>& groups) {
  return table_of(groups, [](const Json& row) {
    Cells cells = naming_cells(row);
    cells.emplace_back("Time", shown(number(row, "real_time"), "{:.2f} ms"));
    return row["source"] == "published" ? cells : Cells();
  });
}

DisplayTable narrowed(const DisplayTable& wide, std::vector<std::string>& notes) {
  constexpr std::size_t longest_name = 24;
  DisplayTable table{{wide.headings.begin() + 2, wide.headings.end()}};
  std::string title;
  for (const DisplayTable::Row& row : wide.rows) {
    if (const std::string own = row[0] + ", " + row[1]; !row[1].empty() && own != title) {
      if (!title.empty()) table.rows.emplace_back();
      table.rows.push_back({title = own});
    }
    std::string& name = table.rows.emplace_back(row.begin() + 2, row.end())[0];
    if (const std::size_t open = name.find(" (");
        name.size() > longest_name && open != std::string::npos && name.back() == ')') {
      add_once(notes, name.substr(0, open) + ": " + name.substr(open + 2, name.size() - open - 3) + ".");
      name.resize(open);
    }
    name.insert(0, "  ");
  }
  for (const char* heading : {"Spread", "Its interval", "Cores allowed"}) table.drop_column(heading);
  for (const char* heading : {"GB/s", "Cores", "Error", "Timed for", "Imbalance"}) {
    if (table.width() > terminal_width) table.drop_column(heading);
  }
  return table;
}

void add_once(std::vector<std::string>& list, const std::string& text) {
  if (std::find(list.begin(), list.end(), text) == list.end()) list.push_back(text);
}

}  // namespace metrikos::bench
