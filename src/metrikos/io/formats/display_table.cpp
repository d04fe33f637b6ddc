#include "metrikos/io/formats/display_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>

namespace metrikos::io {
namespace {

bool is_numeric(const DisplayTable& table, std::size_t column) {
  int balance = 0;
  for (const DisplayTable::Row& row : table.rows) {
    if (row.empty() || row[column].empty()) continue;
    balance += std::isdigit(static_cast<unsigned char>(row[column][0])) != 0 ? 1 : -1;
  }
  return balance > 0;
}

std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void DisplayTable::drop_empty_columns() {
  for (auto column = static_cast<std::ptrdiff_t>(headings.size()); column-- > 0;) {
    if (std::any_of(rows.begin(), rows.end(),
                    [&](const Row& row) { return !row.empty() && !row[column].empty(); }))
      continue;
    headings.erase(headings.begin() + column);
    for (Row& row : rows) {
      if (!row.empty()) row.erase(row.begin() + column);
    }
  }
}

std::string DisplayTable::text() const {
  std::vector<Row> all = {headings, headings};
  all.insert(all.end(), rows.begin(), rows.end());
  std::vector<std::string> lines(all.size());
  for (std::size_t column = 0; column < headings.size(); ++column) {
    std::size_t width = 0;
    for (const Row& row : all) width = row.empty() ? width : std::max(width, width_of(row[column]));
    all[1][column] = std::string(width, '-');
    const bool right = is_numeric(*this, column);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].empty()) continue;
      const std::string padding(width - width_of(all[i][column]), ' ');
      lines[i] += (right ? padding + all[i][column] : all[i][column] + padding) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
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
  for (const char c : text) {
    if (std::strchr("\\`*_[]<>|&", c) != nullptr) escaped += '\\';
    escaped += c == '\n' ? ' ' : c;
  }
  return escaped;
}

}  // namespace metrikos::io
