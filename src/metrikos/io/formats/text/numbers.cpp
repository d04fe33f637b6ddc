#include "metrikos/io/formats/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// Up to 15 digits, which a double holds exactly.
bool read_whole(std::string_view cell, double& value) {
  if (cell.empty() || cell.size() > 15) return false;
  Index whole = 0;
  for (const char c : cell) {
    if (c < '0' || c > '9') return false;
    whole = 10 * whole + (c - '0');
  }
  value = static_cast<double>(whole);
  return true;
}

std::optional<double> read_marked(std::string_view cell, Index line, DecimalMarks& marks) {
  const bool comma = cell.find(',') != std::string_view::npos;
  if (!comma && cell.find('.') == std::string_view::npos) return parse_number(cell);
  const char mark = comma ? ',' : '.';
  if (ExampleCell& first = comma ? marks.comma : marks.point; first.line == 0) first = {line, cell};
  const bool doubtful = could_be_thousands(cell, mark);
  (comma ? marks.sure_comma : marks.sure_point) |= !doubtful;
  const std::optional<double> value = parse_number(cell, mark);
  if (value || !doubtful) return value;
  throw BadLine(line, fmt::format("'{}' has its thousands separated; give --decimal {}", cell,
                                  comma ? "point" : "comma"));
}

/// Returns the end of the finite number that starts here, or null. With no mark, it reads a whole number.
const char* take_number(const char* at, const char* end, char mark, double& value) {
  std::from_chars_result read = {};
  if (mark == '.') {
    read = std::from_chars(at, end, value);
  } else if (mark == ',') {
    std::array<char, 32> swapped;  // a longer number is cut, so it does not end its cell
    const auto swap = [](char c) { return c == ',' ? '.' : c == '.' ? ',' : c; };
    const char* const last =
        std::transform(at, at + lesser<Index>(end - at, swapped.size()), swapped.data(), swap);
    read = std::from_chars(swapped.data(), last, value);
    read.ptr = at + (read.ptr - swapped.data());
  } else {
    std::uint32_t whole = 0;
    read = std::from_chars(at, end, whole);
    value = whole;
  }
  return read.ec == std::errc() && std::isfinite(value) ? read.ptr : nullptr;
}

bool is_accepted(double value, const TextOptions& options) {
  return std::isnan(value) ? options.gaps_are_nan
                           : std::isfinite(value) || (value < 0 && options.takes_minus_infinity);
}

double read_any(const Record& row, std::size_t column, const Layout& layout, const TextOptions& options,
                DecimalMarks& marks) {
  const std::string_view cell = row[column];
  std::optional<double> value =
      options.decimal ? parse_number(cell, *options.decimal, true) : read_marked(cell, row.start.line, marks);
  if (!value && (cell.empty() || is_missing_marker(cell))) value = not_a_number;
  if (value && is_accepted(*value, options)) return *value;
  const bool is_top = row.start.offset == layout.start.offset && !value;
  throw BadLine(
      row.start.line,
      fmt::format(", column {}: {}{}", column_label(layout.header, column),
                  cell.empty() ? "the cell is empty" : fmt::format("'{:.80}' is not a finite number", cell),
                  is_top ? "; if the line is a title or holds units, start it with # or use --skip" : ""));
}

}  // namespace

void DecimalMarks::operator+=(const DecimalMarks& other) {
  point.keep_earlier(other.point);
  comma.keep_earlier(other.comma);
  sure_point |= other.sure_point;
  sure_comma |= other.sure_comma;
  short_whole |= other.short_whole;
  long_whole |= other.long_whole;
}

void DecimalMarks::shift_lines(Index lines) {
  point.shift_lines(lines);
  comma.shift_lines(lines);
}

std::optional<std::string> DecimalMarks::judge(const Layout& layout, const std::string& file) const {
  const auto refuse = [&](const char* mark, const ExampleCell& cell) {
    throw BadLine(cell.line, fmt::format("the {} in '{}' could be a decimal mark or separate thousands; give "
                                         "--decimal comma or --decimal point",
                                         mark, cell.text.data()))
        .in(file);
  };
  if (comma.line > 0 && (point.line > 0 || !(sure_comma || layout.decimal == ','))) refuse("comma", comma);
  if (point.line == 0 || sure_point || layout.decimal == '.') return std::nullopt;
  // Tables have semicolons where the comma is the decimal mark. Rounding to three places would leave 250.000.
  const bool semicolons = layout.dialect.delimiter == ';' && layout.least > 1;
  if (layout.decimal == ',' || (semicolons && short_whole && !long_whole)) refuse("point", point);
  if (!semicolons && !short_whole) return std::nullopt;
  return fmt::format(
      "line {}: the point in '{}' is read as a decimal mark; if it separates thousands, give "
      "--decimal comma",
      point.line, point.text.data());
}

void read_numbers(const Record& row, const Layout& layout, const TextOptions& options, DecimalMarks& marks,
                  std::vector<double>& values) {
  for (const std::size_t column : layout.columns) {
    const std::string_view cell = row.cells[column].text;
    double value = 0;
    // Once a point is known to be the decimal mark, a plain number can show nothing more.
    if (marks.sure_point || options.decimal == '.') {
      const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
      if (error != std::errc() || end != cell.data() + cell.size() || !std::isfinite(value))
        value = read_any(row, column, layout, options, marks);
    } else if (read_whole(cell, value)) {
      (value < 1000 ? marks.short_whole : marks.long_whole) = true;
    } else if (starts_with(cell, "-") && read_whole(cell.substr(1), value)) {
      (value < 1000 ? marks.short_whole : marks.long_whole) = true;
      value = -value;
    } else {
      value = read_any(row, column, layout, options, marks);
    }
    values.push_back(value);
  }
}

Position read_plain_rows(std::string_view text, Position start, Index stop, const Layout& layout,
                         const TextOptions& options, DecimalMarks& marks, std::vector<double>& values) {
  char mark = options.decimal.value_or(marks.sure_point ? '.' : marks.sure_comma ? ',' : '\0');
  if (mark == layout.dialect.delimiter) mark = '\0';
  const char delimiter = layout.dialect.delimiter, other = delimiter == ' ' ? '\t' : delimiter;
  const std::size_t width = layout.header.size();
  std::vector<char> chosen(width);
  for (const std::size_t column : layout.columns) chosen[column] = 1;
  std::vector<double> row(width);
  const char* const end = text.data() + stop;
  for (const char* at = text.data() + start.offset;; start = {at - text.data(), start.line + 1}) {
    for (std::size_t column = 0; column < width; ++column) {
      const char* const cell = at;
      if (chosen[column] != 0) {
        const bool quoted = at != end && *at == '"' && layout.dialect.quotes;
        at = take_number(quoted ? at + 1 : at, end, mark, row[column]);
        if (at == nullptr || (quoted && (at == end || *at++ != '"'))) return start;
      } else {
        at = std::find_if(at, end,
                          [&](char c) { return c == delimiter || c == other || c == '\n' || c == '\r'; });
        if (at == cell || *cell == '"' || *cell == '#' || *cell == ' ' || *cell == '\t') return start;
      }
      if (end - at < 3) return start;
      if (column + 1 == width && *at == '\r') ++at;
      if (*at++ != (column + 1 == width ? '\n' : delimiter)) return start;
    }
    for (const std::size_t column : layout.columns) {
      values.push_back(row[column]);
      if (mark == '\0') (row[column] < 1000 ? marks.short_whole : marks.long_whole) = true;
    }
  }
}

}  // namespace metrikos::io
