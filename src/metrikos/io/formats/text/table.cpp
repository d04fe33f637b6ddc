#include "metrikos/io/formats/text/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/text/layout.hpp"

namespace metrikos::io {
namespace {

/// Calls `take` for each row of data, all of which reach the chosen columns.
template <class Take>
void for_each_row(std::string_view text, const std::string& file, const Layout& layout,
                  const TextOptions& options, const Take& take) {
  Records records(text, layout.delimiter);
  while (const Record* const row = records.next()) {
    const auto fail = [&](const std::string& why) {
      throw InputError(fmt::format("{}, line {}: {}", file, row->line, why));
    };
    if (row->unclosed) fail("a quote is never closed");
    if (row->line < layout.first_line) continue;
    if (row->hashed && options.comments.value_or(true)) {
      if (options.comments || row->remark || row->cells.size() != layout.width || layout.width == 1) continue;
      fail("this could be a comment or a row; say which with --comments yes or --comments no");
    }
    const std::size_t count = row->cells.size();
    const auto is_empty = [](const std::string& cell) { return cell.empty(); };
    if (count < layout.width ||
        !std::all_of(row->cells.begin() + static_cast<Index>(layout.width), row->cells.end(), is_empty)) {
      fail(fmt::format(
          "{} cells where the table has {}; if its layout was misread, give --delimiter or --decimal", count,
          layout.width));
    }
    take(*row);
  }
}

/// Parses cells with a decimal point or a decimal comma, and records when a comma is ambiguous.
class NumberReader {
 public:
  explicit NumberReader(std::optional<char> decimal) : given_(decimal) {}

  std::optional<double> operator()(const std::string& cell, Index line) {
    if (given_) return parse_number(cell, *given_, true);
    if (cell.find(',') == std::string::npos) {
      if (!points_ && cell.find('.') != std::string::npos) points_ = true;
      return parse_number(cell);
    }
    if (comma_line_ == 0) std::tie(comma_line_, comma_cell_) = std::tie(line, cell);
    if (!decimal_commas_ && cell.size() < 40 && has_thousands(cell, ',', '.') &&
        cell[cell.find_first_not_of("+-")] != '0')
      return parse_number(cell, ',').value_or(0);
    decimal_commas_ = true;
    return parse_number(cell, ',');
  }

  void require_certainty(const std::string& file) const {
    if (comma_line_ == 0 || (decimal_commas_ && !points_)) return;
    throw InputError(
        fmt::format("{}, line {}: the comma in '{}' could be a decimal mark or separate thousands; give "
                    "--decimal comma or --decimal point",
                    file, comma_line_, comma_cell_));
  }

 private:
  std::optional<char> given_;
  bool points_ = false, decimal_commas_ = false;
  Index comma_line_ = 0;
  std::string comma_cell_;
};

bool is_accepted(double value, const TextOptions& options) {
  return std::isnan(value) ? options.gaps_are_nan
                           : std::isfinite(value) || (value < 0 && options.takes_minus_infinity);
}

bool names_a_total(std::string label) {
  for (char& c : label) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (label.rfind("grand ", 0) == 0) label.erase(0, 6);
  if (!label.empty() && label.back() == ':') label.pop_back();
  return label == "total" || label == "totals" || label == "sum";
}

/// Whether the last row is named as a spreadsheet's total is, and holds the others' sums to within rounding.
bool ends_in_total(const NumberTable& table, const std::string& last_label) {
  if (!names_a_total(last_label)) return false;
  const Index last = static_cast<Index>(table.values.size()) - table.columns;
  for (Index column = 0; column < table.columns; ++column) {
    double sum = 0;
    for (Index i = column; i < last; i += table.columns) sum += table.values[i];
    if (std::abs(table.values[last + column] - sum) > 0.02 * std::abs(sum)) return false;
  }
  return true;
}

}  // namespace

NumberTable parse_numbers(std::string_view text, const std::string& file, const std::string& selector,
                          const TextOptions& options, int columns) {
  std::vector<std::string> wanted;
  if (!selector.empty()) wanted = split(selector, ',');
  for (std::string& name : wanted) name = std::string(trim(name));
  const Layout layout = find_layout(text, file, wanted, options);
  NumberTable table{static_cast<Index>(layout.columns.size()), {}};
  if (selector.empty() && columns > 0 && table.columns != columns && !trim(text).empty()) {
    std::vector<std::string> labels;
    for (const std::size_t column : layout.columns) labels.push_back(layout.label(column));
    labels.resize(lesser<std::size_t>(labels.size(), 30));
    const bool doubt = layout.delimiter == ',' && layout.header.empty() && table.columns == 2;
    throw InputError(fmt::format("{0} has {1} column{2} ({3}) where {4} needed; choose as {0}:COLUMN{5}{6}",
                                 file, table.columns, table.columns == 1 ? "" : "s", fmt::join(labels, ", "),
                                 columns == 1 ? "one is" : fmt::format("{} are", columns),
                                 columns == 1 ? "" : ",COLUMN,...",
                                 doubt ? ", or give --decimal comma if its commas are decimal marks" : ""));
  }
  NumberReader read(options.decimal);
  std::string last_label;
  Index last_line = 0;
  for_each_row(text, file, layout, options, [&](const Record& row) {
    last_label = row.cells[row.cells.size() > 1 && row.cells[0].empty() ? 1 : 0];
    last_line = row.line;
    for (const std::size_t column : layout.columns) {
      const std::string& cell = row.cells[column];
      std::optional<double> value = read(cell, row.line);
      if (!value && (cell.empty() || marks_a_gap(cell))) value = not_a_number;
      if (!value || !is_accepted(*value, options)) {
        throw InputError(fmt::format(
            "{}, line {}, column {}: {}", file, row.line, layout.label(column),
            cell.empty() ? "the cell is empty" : fmt::format("'{:.80}' is not a finite number", cell)));
      }
      table.values.push_back(*value);
    }
  });
  read.require_certainty(file);
  if (ends_in_total(table, last_label)) {
    throw InputError(fmt::format(
        "{}, line {}: the row '{}' is the sum of the rows above it; remove it, or rename it if it is data",
        file, last_line, last_label));
  }
  return table;
}

std::vector<std::vector<std::string>> parse_columns(std::string_view text, const std::string& file,
                                                    const std::vector<std::string>& wanted,
                                                    const TextOptions& options) {
  const Layout layout = find_layout(text, file, wanted, options);
  std::vector<std::vector<std::string>> lists(layout.columns.size());
  for_each_row(text, file, layout, options, [&](const Record& row) {
    for (std::size_t k = 0; k < lists.size(); ++k) lists[k].push_back(row.cells[layout.columns[k]]);
  });
  return lists;
}

}  // namespace metrikos::io
