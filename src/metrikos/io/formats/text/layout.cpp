#include "metrikos/io/formats/text/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "metrikos/core/error.hpp"

namespace metrikos::io {
namespace {

using Rows = std::vector<Record>;

Rows sample(std::string_view text, char delimiter) {
  Rows rows;
  Records records(text, delimiter);
  for (int plain = 0; plain < 100;) {
    const Record* const record = records.next();
    if (record == nullptr) break;
    rows.push_back(*record);
    if (!record->hashed) ++plain;
  }
  return rows;
}

bool is_number(const std::string& cell) {
  return parse_number(cell, '.', true) || parse_number(cell, ',', true);
}

/// Whether a cell is a number or a malformed one. The latter must be an error, not taken for a heading.
bool is_datum(const std::string& cell) {
  if (is_number(cell) || marks_a_gap(cell)) return true;
  return cell.find_first_of("0123456789") <= cell.find_first_not_of("+-.$<>~") && !cell.empty() &&
         cell.find(' ') == std::string::npos && cell.find_first_of("0123456789") != std::string::npos;
}

std::vector<std::string> names_in(const Record& row) {
  std::vector<std::string> names = row.cells;
  if (row.hashed) names[0] = trim(std::string_view(names[0]).substr(1));
  return names;
}

std::vector<char> delimiters(const TextOptions& options) {
  if (options.delimiter) return {*options.delimiter};
  if (options.decimal == ',') return {'\t', ';', ' ', no_delimiter};
  return {'\t', ';', ',', ' ', no_delimiter};
}

/// The column of each name in this row, or nothing if any name is absent.
std::vector<std::size_t> locate(const std::vector<std::string>& wanted, std::vector<std::string> names,
                                const std::string& file) {
  std::vector<std::string> folded(names.size());
  std::transform(names.begin(), names.end(), folded.begin(), fold);
  std::vector<std::size_t> columns;
  for (const std::string& name : wanted) {
    const bool exact = std::count(names.begin(), names.end(), name) > 0;
    const std::vector<std::string>& among = exact ? names : folded;
    const std::string key = exact ? name : fold(name);
    const auto count = std::count(among.begin(), among.end(), key);
    if (count == 0) return {};
    if (count > 1)
      throw InputError(
          fmt::format("{} has {} columns named '{}'; choose one by its number", file, count, name));
    columns.push_back(std::find(among.begin(), among.end(), key) - among.begin());
  }
  return columns;
}

/// The first row that has all the names, and is as wide as the row under it, is the header.
std::optional<Layout> by_names(std::string_view text, const std::string& file,
                               const std::vector<std::string>& wanted, const TextOptions& options) {
  std::optional<Layout> best;
  bool best_fits = false;
  for (const char delimiter : delimiters(options)) {
    const Rows rows = sample(text, delimiter);
    for (auto row = rows.begin(); row != rows.end(); ++row) {
      const std::vector<std::string> names = names_in(*row);
      if (names.size() == 1 && delimiter != no_delimiter && !options.delimiter) continue;
      const std::vector<std::size_t> columns = locate(wanted, names, file);
      if (columns.empty()) continue;
      const auto next = std::find_if(row + 1, rows.end(), [](const Record& r) { return !r.hashed; });
      const bool as_wide = next == rows.end() || next->cells.size() == names.size();
      // In a comment or a title, words are names only if numbers follow.
      const bool prose =
          (row->hashed || delimiter == ' ') && next != rows.end() && !locate(wanted, next->cells, file).empty();
      const bool fits =
          as_wide && !prose &&
          (!row->hashed || next == rows.end() || std::any_of(next->cells.begin(), next->cells.end(), is_datum));
      if ((fits && !best_fits) || (!best && !row->hashed && delimiter != ' ')) {
        best = Layout{delimiter, row->line + 1, names.size(), names, columns};
        best_fits = fits;
      }
      if (fits) break;
    }
  }
  return best;
}

/// The layout for one delimiter, and whether the data's rows all have its width.
std::pair<Layout, bool> with_delimiter(const Rows& rows, char delimiter) {
  Layout layout{delimiter, 1, 1, {}, {}};
  const auto last = std::find_if(rows.rbegin(), rows.rend(), [](const Record& row) { return !row.hashed; });
  if (last == rows.rend()) return {layout, true};
  const auto all = [](const Record& row, auto test) {
    return std::all_of(row.cells.begin(), row.cells.end(), test);
  };
  const auto has_width = [&](const Record& row) {
    return !row.hashed && row.cells.size() == last->cells.size();
  };
  auto first = std::find_if(rows.begin(), rows.end(), [&](const Record& row) {
    if (row.hashed) return false;
    // With blanks as the delimiter, a title such as "Survey 2024" has cells too, so the last cell decides.
    return all(row, is_datum) || (has_width(row) && std::any_of(row.cells.begin(), row.cells.end(), is_datum) &&
                                  (delimiter != ' ' || !all(*last, is_datum) || is_datum(row.cells[0])));
  });
  if (first == rows.end())
    first = std::find_if(rows.begin(), rows.end(), has_width) + (last->cells.size() > 1 ? 1 : 0);
  layout.width = first == rows.end() ? last->cells.size() : first->cells.size();
  layout.first_line = first == rows.end() ? last->line + 1 : first->line;
  if (first != rows.begin() && first[-1].cells.size() == layout.width) layout.header = names_in(first[-1]);
  return {layout, std::all_of(first, rows.end(), [&](const Record& row) {
            return row.hashed || row.cells.size() == layout.width;
          })};
}

Layout by_shape(std::string_view text, const TextOptions& options) {
  if (options.delimiter) return with_delimiter(sample(text, *options.delimiter), *options.delimiter).first;
  // Rows that are nothing but numbers between blanks mean the same whatever mix of tabs and spaces they use.
  for (const char delimiter : {' ', no_delimiter}) {
    const Rows rows = sample(text, delimiter);
    const auto [layout, even] = with_delimiter(rows, delimiter);
    const Index first_line = layout.first_line;
    const bool numeric = std::all_of(rows.begin(), rows.end(), [&](const Record& row) {
      return row.hashed || row.line < first_line ||
             std::all_of(row.cells.begin(), row.cells.end(),
                         [](const auto& cell) { return parse_number(cell); });
    });
    if (even && numeric && !rows.empty() && first_line <= rows.back().line) return layout;
  }
  std::optional<Layout> ragged;
  for (const char delimiter : delimiters(options)) {
    const auto [layout, even] = with_delimiter(sample(text, delimiter), delimiter);
    if (even && layout.width > 1) return layout;
    if (!ragged &&
        (layout.width > (delimiter == ',' && layout.header.empty() ? 2U : 1U) || delimiter == no_delimiter))
      ragged = layout;
  }
  return *ragged;
}

}  // namespace

bool marks_a_gap(const std::string& cell) {
  const auto markers = {"na", "n/a", "null", "none", "-", "?"};
  return std::find(markers.begin(), markers.end(), fold(cell)) != markers.end();
}

std::string Layout::label(std::size_t column) const {
  return column < header.size() && !header[column].empty() ? "'" + header[column] + "'"
                                                           : std::to_string(column + 1);
}

Layout find_layout(std::string_view text, const std::string& file, const std::vector<std::string>& wanted,
                   const TextOptions& options) {
  const auto is_index = [](const std::string& name) {
    return !name.empty() && name.size() < 4 && name.find_first_not_of("0123456789") == std::string::npos;
  };
  const bool by_number = std::all_of(wanted.begin(), wanted.end(), is_index);
  if (!by_number) {
    if (const std::optional<Layout> named = by_names(text, file, wanted, options)) return *named;
  }
  Layout layout = by_shape(text, options);
  layout.columns.resize(layout.width);
  std::iota(layout.columns.begin(), layout.columns.end(), 0);
  std::vector<std::string> labels;
  for (const std::size_t column : layout.columns) labels.push_back(layout.label(column));
  if (!wanted.empty()) layout.columns.clear();
  for (const std::string& name : wanted) {
    if (is_index(name) && std::stoul(name) - 1 < layout.width) {
      layout.columns.push_back(std::stoul(name) - 1);
    } else if (const std::vector<std::size_t> found = locate({name}, layout.header, file); !found.empty()) {
      layout.columns.push_back(found[0]);
    } else if (trim(text).empty()) {
      throw InputError(fmt::format("{} is empty", file));
    } else {
      throw InputError(
          fmt::format("{} has no column '{}'; its columns are {}", file, name, fmt::join(labels, ", ")));
    }
  }
  return layout;
}

}  // namespace metrikos::io
