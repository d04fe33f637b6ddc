#include "metrikos/io/formats/text/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

std::string Occurrences::describe(const char* noun) const {
  return fmt::format("{} {}{} line {}", count, noun, count == 1 ? ", at" : "s, from", first_line);
}

void OtherLines::operator+=(const OtherLines& other) {
  comments += other.comments;
  empty += other.empty;
  joined += other.joined;
}

void OtherLines::shift_lines(Index lines) {
  for (Occurrences* const kind : {&comments, &empty, &joined}) kind->shift_lines(lines);
}

std::vector<std::string> OtherLines::notes() const {
  std::vector<std::string> all;
  if (comments.count > 0) all.push_back("skipped " + comments.describe("comment"));
  if (empty.count > 0) all.push_back("skipped " + empty.describe("empty row"));
  if (joined.count > 0)
    all.push_back("quotes join two lines in " + joined.describe("row") +
                  "; if they are letters, give --quotes no");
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
    } else if (row->filled == 0) {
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
