#include "metrikos/io/formats/text/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/formats/text/header.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// The table's first rows under the chosen delimiter, and its header.
struct TableHead {
  Sample sample;
  Header header;
  bool by_name;
};

TableHead find_head(std::string_view text, Position start, const ColumnRequest& wanted, const std::string& file,
                    const TextOptions& options) {
  const auto& names = wanted.columns;
  const bool by_name = !std::all_of(names.begin(), names.end(), is_column_number) && options.header != false;
  // A header that does not fit its first row is taken last, so that the error is about that row.
  for (const bool must_fit : {true, false}) {
    for (const char delimiter : by_name ? delimiters(options) : std::vector<char>()) {
      Sample sample(text, start, delimiter, options);
      if (delimiter == ' ' && !must_fit && !options.delimiter &&
          (sample.rows.empty() || !has_number(sample.rows.back())))
        continue;
      if (const auto header = header_with_names(sample, names, file, must_fit))
        return {std::move(sample), *header, true};
    }
  }
  const std::string extension = extension_of(file);
  const bool blanks_split_words =
      (extension != ".csv" && extension != ".tsv") ||
      std::any_of(names.begin(), names.end(), [](const auto& k) { return k != "1"; });
  Sample sample = sample_by_shape(text, start, options, blanks_split_words);
  Header header = header_by_shape(sample, wanted, options.header);
  return {std::move(sample), std::move(header), false};
}

/// Words, or ranges and dates such as 18-24 and 2020/01. Malformed numbers such as 12kg label nothing.
bool holds_labels(const TableHead& head, std::size_t column) {
  const std::vector<Record>& rows = head.sample.rows;
  return std::any_of(rows.begin() + static_cast<Index>(head.header.body), rows.end(), [&](const Record& row) {
    const std::string_view cell = row[column];
    return head.sample.has_word(row, column) ||
           (is_digits(cell.substr(0, 1)) && cell.find_first_of("-/:") != std::string_view::npos);
  });
}

void set_columns(Layout& layout, const TableHead& head, const ColumnRequest& wanted, const std::string& file) {
  layout.header = head.header.names(layout.dialect.delimiter);
  std::size_t named = layout.header.size();
  while (named > 1 && layout.header[named - 1].empty()) --named;
  layout.least = head.by_name ? named : head.sample.least;
  if (!head.by_name) layout.header.resize(wanted.columns.empty() ? layout.least : head.sample.width);
  layout.numeric = numeric_columns(head.sample, head.header.body, layout.header.size());
  if (wanted.columns.empty()) {
    const bool indexed =
        head.header.row && !head.header.row->is_comment && layout.header[0].empty() && named > 1;
    std::size_t labels = indexed ? 1 : 0;
    while (wanted.numbers && labels + 1 < layout.header.size() && !layout.numeric[labels] &&
           holds_labels(head, labels))
      ++labels;
    layout.columns.resize(layout.header.size() - labels);
    std::iota(layout.columns.begin(), layout.columns.end(), labels);
    for (std::size_t column = 0; column < labels; ++column)
      layout.notes.push_back("column " + column_label(layout.header, column) +
                             " is left out as the rows' names");
  } else {
    layout.columns = choose_columns(wanted.columns, layout.header, file);
    if (head.header.row_names && !head.header.row->cells[0].quoted)
      layout.notes.emplace_back(
          "the header is one cell short, so the first column is taken for the rows' names");
  }
  for (const std::size_t column : layout.columns) {
    layout.least = greater(layout.least, column + 1);
    if (wanted.numbers && (layout.header.size() == 1 || !wanted.columns.empty())) layout.numeric[column] = true;
  }
}

/// Whether a row under the header holds units: words above numbers, and no label of its own. One bare word in
/// a column that was asked for by name is as likely a bad number.
bool holds_units(const Record& row, const Layout& layout, const TableHead& head) {
  bool bracketed = true;
  for (std::size_t column = 0; column < layout.numeric.size(); ++column) {
    const std::string_view cell = row[column];
    if (cell.empty() || cell == "-" || (cell[0] == '(' && cell.back() == ')') ||
        (cell[0] == '[' && cell.back() == ']') || head.sample.missing.has(cell))
      continue;
    if (!layout.numeric[column] || !is_word(cell)) return false;
    bracketed = false;
  }
  const std::size_t words = words_above_numbers(head.sample, row, layout.numeric);
  return words > 0 && layout.fits(row) && (bracketed || words > 1 || !head.by_name || !is_word(row[0]));
}

/// Sets where the data starts, and names in a note every line above that is not the header.
void set_start(Layout& layout, const TableHead& head, Position first, const TextOptions& options) {
  const std::vector<Record>& rows = head.sample.rows;
  const std::optional<Record>& header = head.header.row;
  std::size_t body = head.header.body;
  while (header && body + 1 < rows.size() && holds_units(rows[body], layout, head)) ++body;
  if (header && body + 1 < rows.size() && words_above_numbers(head.sample, rows[body], layout.numeric) > 0 &&
      !has_number(rows[body]))
    layout.notes.push_back(
        fmt::format("line {} is read as data; if it holds units, start it with #", rows[body].start.line));
  layout.start = body > 0 ? rows[body - 1].end : header ? header->end : first;
  // Above rows that start with a number, a line that starts with # is no row.
  if (body == 0 && !rows.empty() && layout.numeric[0]) layout.start = rows[0].start;
  if (const auto& count = head.sample.count; count && count->start.line >= (header ? header->end.line : 1)) {
    layout.count = {static_cast<Index>(lesser(parse_number((*count)[0]).value_or(0), 0x1p60)),
                    count->start.line};
    layout.start = count->end;
  }
  for (const Range run : {Range{first.line, header ? header->start.line : first.line},
                          Range{header ? header->end.line : first.line, layout.start.line}}) {
    const std::string lines = run.size() > 1 ? fmt::format("s {} to ", run.begin) : " ";
    if (run.size() > 0)
      layout.notes.push_back(fmt::format("skipped line{}{}, above the data", lines, run.end - 1));
  }
  if (!header && !options.header && layout.header.size() == 1 && body < rows.size() &&
      is_digits(rows[body][0]) &&
      std::none_of(rows.begin() + static_cast<Index>(body) + 1, rows.end(),
                   [](const Record& row) { return is_digits(row[0]); }))
    layout.lone_whole_number = parse_number(rows[body][0]);
}

/// The mark of a number that cannot have its thousands separated, first in the chosen columns. Failing that,
/// the point of numbers that all look like 1.500, since rounding to three places would write 250 as 250.000.
void set_decimal_mark(Layout& layout, const TableHead& head) {
  std::vector<std::size_t> all(layout.header.size());
  std::iota(all.begin(), all.end(), 0);
  bool has_point = false, has_short_whole = false;
  for (const auto* const columns : {&layout.columns, &all}) {
    for (std::size_t k = head.header.body; k < head.sample.rows.size(); ++k) {
      for (const std::size_t column : *columns) {
        const std::string_view cell = head.sample.rows[k][column];
        for (const char mark : {'.', ','}) {
          if (cell.find(mark) == std::string_view::npos || !parse_number(cell, mark, true)) continue;
          if (!could_be_thousands(cell, mark)) return void(layout.decimal = mark);
          has_point |= columns != &all && mark == '.';
        }
        has_short_whole |= columns != &all && cell.size() < 4 && is_number(cell);
      }
    }
  }
  if (!has_point || has_short_whole) return;
  layout.decimal = '.';
  if (layout.has_semicolons())
    layout.notes.emplace_back(
        "points are read as decimal marks; if they separate thousands, give --decimal comma");
}

}  // namespace

Layout find_layout(const TextFile& file, const ColumnRequest& wanted, const TextOptions& options) {
  Layout layout;
  layout.end = end_of_content(file.all());
  const Position first = after_skipping(file, options.skip);
  if (first.offset >= layout.end)
    throw InputError(file.name() +
                     (layout.end == 0 ? " is empty" : " has nothing after the lines that --skip leaves out"));
  const TableHead head = find_head(file.part({0, layout.end}), first, wanted, file.name(), options);
  layout.dialect = head.sample.dialect;
  layout.even = head.sample.even;
  layout.question = head.header.question;
  set_columns(layout, head, wanted, file.name());
  set_start(layout, head, first, options);
  if (!head.header.note.empty()) layout.notes.push_back(head.header.note);
  if (!head.header.row &&
      *std::max_element(layout.columns.begin(), layout.columns.end()) < head.sample.width_at_blanks)
    layout.notes.emplace_back(
        "the commas are read as separators; if they are decimal marks, give --decimal comma");
  if (wanted.numbers && !options.decimal) set_decimal_mark(layout, head);
  // To leave out a row of gaps would shift the later rows against those of another file.
  layout.empty_rows_are_gaps = options.empty_rows_are_gaps.value_or(
      wanted.numbers && options.gaps_are_nan &&
      std::count(layout.numeric.begin(), layout.numeric.end(), false) == 0);
  return layout;
}

Position after_skipping(const TextFile& file, Index lines) {
  Lines skipped(file.all());
  while (skipped.number() < lines && skipped.next()) continue;
  return {file.size() - static_cast<Index>(skipped.rest().size()), skipped.number() + 1};
}

Index end_of_content(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t\r\n");
  return last == std::string_view::npos
             ? 0
             : static_cast<Index>(std::min(text.find_first_of("\r\n", last), text.size()));
}

}  // namespace metrikos::io
