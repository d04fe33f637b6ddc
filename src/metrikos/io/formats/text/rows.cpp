#include "metrikos/io/formats/text/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/labels.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

std::string Occurrences::describe(const char* noun) const {
  return fmt::format("{} {}{} line {}", count, noun, count == 1 ? ", at" : "s, from", first_line);
}

void OtherLines::operator+=(const OtherLines& other) {
  comments += other.comments;
  empty += other.empty;
  joined += other.joined;
  points += other.points;
}

std::vector<std::string> OtherLines::notes() const {
  std::vector<std::string> all;
  if (comments.count > 0) all.push_back("skipped " + comments.describe("comment"));
  if (empty.count > 0) all.push_back("skipped " + empty.describe("empty row"));
  if (joined.count > 0)
    all.push_back("quotes join two lines in " + joined.describe("row") +
                  "; if they are letters, give --quotes no");
  if (points.count > 0)
    all.push_back("a point before three digits is read as a decimal mark in " + points.describe("number") +
                  "; if it separates thousands, give --decimal comma");
  return all;
}

Rows::Rows(const TextFile& file, const Layout& layout, const TextOptions& options, Position start, Index stop)
    : layout_(layout),
      options_(options),
      records_(file.part({0, layout.end}), start, layout.dialect),
      stop_(stop) {}

const Record* Rows::next() {
  while (position().offset < stop_) {
    const Record* const row = records_.next();
    if (row == nullptr) break;
    const Index line = row->start.line;
    if (row->is_comment) {
      if (!options_.comments && could_be_row(*row))
        throw BadLine(line, "this could be a comment or a row; say which with --comments yes or --comments no");
      other_.comments.add(line);
    } else if (row->filled == 0 && !(layout_.empty_rows_are_gaps && layout_.fits(*row))) {
      other_.empty.add(line);
    } else {
      if (row->unclosed)
        throw BadLine(line, "a quote is never closed; if quotes are letters here, give --quotes no");
      if (!layout_.fits(*row)) {
        const bool is_short = row->cells.size() < layout_.least;
        const std::size_t count = is_short ? row->cells.size() : row->filled;
        throw BadLine(
            line, fmt::format("the row has {} cell{} where the table has {}; if its layout was misread, "
                              "give --delimiter, --decimal or --skip",
                              count, count == 1 ? "" : "s", is_short ? layout_.least : layout_.header.size()));
      }
      if (row->end.line > line + 1 && !options_.quotes) check_joined_lines(*row);
      return row;
    }
  }
  return nullptr;
}

char Rows::mark_of(std::string_view cell, Index line) {
  if (options_.decimal) return *options_.decimal;
  const bool has_comma = cell.find(',') != std::string_view::npos;
  const char mark = layout_.decimal.value_or(has_comma ? ',' : '.'), other = mark == '.' ? ',' : '.';
  const bool has_other = cell.find(other) != std::string_view::npos;
  if ((!has_other && (layout_.decimal || !could_be_thousands(cell, mark))) || !is_number(cell)) return mark;
  if (has_other || has_comma || layout_.has_semicolons()) {
    throw BadLine(line, fmt::format("the {} in '{}' could be a decimal mark or separate thousands; give "
                                    "--decimal comma or --decimal point",
                                    (has_other ? other : mark) == ',' ? "comma" : "point", cell));
  }
  other_.points.add(line);
  return mark;
}

double Rows::number(const Record& row, std::size_t column) {
  const std::string_view cell = row[column];
  if (options_.labels) return options_.labels->number_of(cell, row.cells[column].quoted);
  std::optional<double> value = parse_number(cell, mark_of(cell, row.start.line), true);
  // Quotes make a marker text only where text could stand.
  if ((!value || !std::isfinite(*value)) && options_.missing.has(cell)) value = not_a_number;
  if (value && (std::isnan(*value) ? options_.gaps_are_nan
                                   : std::isfinite(*value) || (*value < 0 && options_.takes_minus_infinity)))
    return *value;
  const char* const advice =
      value                      ? (std::isnan(*value) ? "; for a distribution, --nan omit leaves it out" : "")
      : !layout_.numeric[column] ? "; the column holds no numbers, so name the others as FILE:A,B"
      : options_.gaps_are_nan    ? "; if it marks a gap, name it with --missing"
      : row.start.offset == layout_.start.offset
          ? "; if the line is a title or holds units, start it with # or use --skip"
          : "";
  throw BadLine(row.start.line, fmt::format(", column {}: {}{}", column_label(layout_.header, column),
                                            cell.empty() ? "the cell is empty"
                                                         : fmt::format("'{:.80}' is not a finite number", cell),
                                            advice));
}

bool Rows::could_be_row(const Record& comment) const {
  if (!layout_.fits(comment)) return false;
  const std::vector<bool>& numeric = layout_.numeric;
  bool has_numbers = false;
  for (std::size_t column = 1; column < numeric.size(); ++column) {
    if (numeric[column] && is_word(comment[column])) return false;
    has_numbers |= numeric[column];
  }
  const std::string_view text = trim(comment.text);
  const bool as_prose = text.size() == 1 || text[1] == ' ' || text[1] == '#';
  return numeric[0] ? !as_prose && numeric.size() > 1 : !as_prose || has_numbers;
}

void Rows::check_joined_lines(const Record& row) {
  Records lines(row.text, {}, {layout_.dialect.delimiter, false, false});
  while (const Record* const line = lines.next()) {
    if (!layout_.fits(*line)) return;
  }
  // Two such lines may be an address with a comma in it. A whole row inside a cell, or a tab, is not likely.
  const Index count = row.end.line - row.start.line;
  if (layout_.least == 1 || (count == 2 && layout_.dialect.delimiter != '\t'))
    return other_.joined.add(row.start.line);
  throw BadLine(row.start.line,
                fmt::format("quotes join {} lines that each look like a row; give --quotes no if "
                            "they are rows, or --quotes yes",
                            count));
}

void check_count(const Layout& layout, Index rows, const OtherLines& other, const std::string& file) {
  if (rows > 3 && layout.lone_whole_number == static_cast<double>(rows - 1)) {
    throw BadLine(layout.start.line,
                  "this could be data, or the count of the other lines; say which with "
                  "--header no or --header yes")
        .in(file);
  }
  if (!layout.count || layout.count->rows == rows ||
      (layout.count->rows == other.comments.count && other.comments.count > 0))
    return;
  throw BadLine(layout.count->line,
                fmt::format("the count is {}, but {} row{}; the file is incomplete, or this is a short row",
                            layout.count->rows, rows, rows == 1 ? " follows" : "s follow"))
      .in(file);
}

std::vector<std::string> notes_of(const std::string& file, const Layout& layout,
                                  const std::vector<std::string>& more) {
  std::vector<std::string> notes = layout.notes;
  notes.insert(notes.end(), more.begin(), more.end());
  for (std::string& note : notes) note.insert(0, file + ": ");
  return notes;
}

}  // namespace metrikos::io
