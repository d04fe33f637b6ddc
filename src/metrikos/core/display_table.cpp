#include "metrikos/core/display_table.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "metrikos/core/log.hpp"

namespace metrikos {
namespace {

bool is_numeric(const DisplayTable& table, std::size_t column) {
  int balance = 0;
  for (const DisplayTable::Row& row : table.rows) {
    if (row.size() < 2 || row[column].empty()) continue;
    balance += std::isdigit(static_cast<unsigned char>(row[column][0])) != 0 ? 1 : -1;
  }
  return balance > 0;
}

std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string on_one_line(std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  return printable(text);
}

std::size_t column_width(const DisplayTable& table, std::size_t column) {
  std::size_t width = width_of(table.headings[column]);
  for (const DisplayTable::Row& row : table.rows)
    width = std::max(width, row.size() < 2 ? 0 : width_of(row[column]));
  return width;
}

void erase_column(DisplayTable& table, std::ptrdiff_t column) {
  table.headings.erase(table.headings.begin() + column);
  for (DisplayTable::Row& row : table.rows) {
    if (row.size() > 1) row.erase(row.begin() + column);
  }
}

/// Whether a spreadsheet would take the text for a formula. One that is escaped already is escaped again, so
/// that taking an apostrophe off gives back what was written.
bool needs_apostrophe(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of('\''), text.size()));
  const std::size_t first = rest.find_first_not_of(" \t\r\n");
  if (!rest.empty() && (rest[0] == '\t' || rest[0] == '\r')) return true;
  if (first == std::string_view::npos || std::string_view("=+-@").find(rest[first]) == std::string_view::npos)
    return false;
  const std::string_view digits = rest.substr(first + 1);
  const char* const end = digits.data() + digits.size();
  double ignored = 0;
  const bool is_number = rest.size() == text.size() && (rest[first] == '-' || rest[first] == '+') &&
                         digits.find_first_of("0123456789.") == 0 &&
                         std::from_chars(digits.data(), end, ignored).ptr == end;
  return !is_number;
}

}  // namespace

void DisplayTable::drop_empty_columns(std::ptrdiff_t kept) {
  for (auto column = static_cast<std::ptrdiff_t>(headings.size()); column-- > kept;) {
    const auto is_used = [&](const Row& row) { return row.size() > 1 && !row[column].empty(); };
    if (std::none_of(rows.begin(), rows.end(), is_used)) erase_column(*this, column);
  }
}

void DisplayTable::drop_column(const std::string& heading) {
  const auto found = std::find(headings.begin(), headings.end(), heading);
  if (found != headings.end()) erase_column(*this, found - headings.begin());
}

std::size_t DisplayTable::width() const {
  std::size_t total = 0;
  for (std::size_t column = 0; column < headings.size(); ++column)
    total += column_width(*this, column) + (column > 0 ? 2 : 0);
  return total;
}

std::string DisplayTable::text() const {
  std::vector<Row> all = {headings, headings};
  all.insert(all.end(), rows.begin(), rows.end());
  std::vector<std::string> lines(all.size());
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::size_t width = column_width(*this, column);
    all[1][column] = std::string(width, '-');
    const bool right = is_numeric(*this, column);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].size() == 1 && column == 0) lines[i] = all[i][0];
      if (all[i].size() < 2) continue;
      const std::string padding(width - width_of(all[i][column]), ' ');
      lines[i] += (right ? padding + all[i][column] : all[i][column] + padding) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += on_one_line(line.substr(0, line.find_last_not_of(' ') + 1)) + "\n";
  return text;
}

std::string wrap_lines(const std::string& text, std::size_t width) {
  std::istringstream paragraph(on_one_line(text));
  std::string lines, line;
  for (std::string word; paragraph >> word;) {
    const std::string longer = (line.empty() ? "" : line + " ").append(word);
    const bool breaks = !line.empty() && width_of(longer) > width;
    if (breaks) lines += line + "\n";
    line = breaks ? std::string("  ").append(word) : longer;
  }
  return lines + line + "\n";
}

std::string DisplayTable::markdown() const {
  const auto line = [](const Row& row) {
    std::string text;
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    return row.empty() ? text : text + "|\n";
  };
  std::string text = line(headings);
  for (std::size_t column = 0; column < headings.size(); ++column)
    text += is_numeric(*this, column) ? "|--:" : "|---";
  text += "|\n";
  for (const Row& row : rows) text += line(row);
  return text;
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : on_one_line(text)) {
    if (std::strchr("\\`*_[]<>|&", c) != nullptr) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string csv_text(std::string_view text) {
  std::string safe = (needs_apostrophe(text) ? "'" : "") + std::string(text);
  if (!safe.empty() && safe.find_first_of(",;\"\t\r\n#") == std::string::npos && text[0] != ' ' &&
      safe.back() != ' ')
    return safe;
  std::ostringstream quoted;
  quoted << std::quoted(safe, '"', '"');
  return quoted.str();
}

}  // namespace metrikos
