#include "metrikos/io/formats/text/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::optional<TableHead> head_by_name(std::string_view text, Position start, const ColumnRequest& wanted,
                                      const std::string& file, const TextOptions& options) {
  // A header that does not fit its first row is taken last, so that the error is about that row.
  for (const bool must_fit : {true, false}) {
    for (const char delimiter : delimiters(options)) {
      Sample sample(text, start, delimiter, options);
      if (delimiter == ' ' && !must_fit && !options.delimiter &&
          (sample.rows.empty() || !has_number(sample.rows.back())))
        continue;
      if (const auto header = header_with_names(sample, wanted.columns, file, must_fit))
        return TableHead{std::move(sample), *header, true};
    }
  }
  return std::nullopt;
}

TableHead find_head(std::string_view text, Position start, const ColumnRequest& wanted, const std::string& file,
                    const TextOptions& options) {
  const auto& names = wanted.columns;
  if (!std::all_of(names.begin(), names.end(), is_column_number) && options.header != false) {
    if (std::optional<TableHead> head = head_by_name(text, start, wanted, file, options))
      return std::move(*head);
    // A delimiter that was given may leave one column.
    if (options.delimiter && names.size() == 1) {
      TextOptions undelimited = options;
      undelimited.delimiter = no_delimiter;
      if (std::optional<TableHead> head = head_by_name(text, start, wanted, file, undelimited)) {
        head->sample.dialect.delimiter = *options.delimiter;
        return std::move(*head);
      }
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
    layout.columns.resize(layout.header.size() - (indexed ? 1 : 0));
    std::iota(layout.columns.begin(), layout.columns.end(), indexed ? 1 : 0);
    if (indexed)
      layout.notes.emplace_back("the first column has no heading, and is left out as the rows' names");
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

enum class Units { no, perhaps, yes };

/// Whether a row under the header holds units: words above numbers, and no name of its own.
Units holds_units(const Record& row, const Layout& layout, bool by_name) {
  bool labelled = false, bracketed = true;
  for (std::size_t column = 0; column < layout.numeric.size(); ++column) {
    const std::string_view cell = row[column];
    if (cell.empty() || is_missing_marker(cell)) continue;
    const bool in_brackets = (cell[0] == '(' && cell.back() == ')') || (cell[0] == '[' && cell.back() == ']');
    if (!in_brackets && !is_word(cell)) return Units::no;
    bracketed &= in_brackets;
    labelled |= !layout.numeric[column] && !in_brackets;
  }
  const std::size_t words = words_above_numbers(row, layout.numeric);
  if (words == 0 || !layout.fits(row)) return Units::no;
  // One bare word in a column that was asked for by name is as likely a bad number.
  return !labelled && (bracketed || words > 1 || !by_name || !is_word(row[0])) ? Units::yes : Units::perhaps;
}

/// Sets where the data starts, and names in a note every line above that is not the header.
void set_start(Layout& layout, const TableHead& head, Position first, const ColumnRequest& wanted) {
  const std::vector<Record>& rows = head.sample.rows;
  const std::optional<Record>& header = head.header.row;
  std::size_t body = head.header.body;
  for (; header && body + 1 < rows.size(); ++body) {
    const Units units = holds_units(rows[body], layout, head.by_name);
    if (units == Units::perhaps && !wanted.numbers) {
      layout.notes.push_back(
          fmt::format("line {} has words where the rows below have numbers, and is read as data; "
                      "if it holds units, remove it or start it with #",
                      rows[body].start.line));
    }
    if (units != Units::yes) break;
  }
  layout.start = body > 0 ? rows[body - 1].end : header ? header->end : first;
  // Above rows that start with a number, a line that starts with # is no row.
  if (body == 0 && !rows.empty() && layout.numeric[0]) layout.start = rows[0].start;
  if (const auto& count = head.sample.count; count && count->start.line >= (header ? header->end.line : 1)) {
    layout.count = {static_cast<Index>(lesser(parse_number((*count)[0]).value_or(0), 0x1p60)),
                    count->start.line};
    layout.start = count->end;
  }
  std::vector<std::string> skipped;
  Index lines = 0;
  for (const Range run : {Range{first.line, header ? header->start.line : first.line},
                          Range{header ? header->end.line : first.line, layout.start.line}}) {
    if (run.size() > 0)
      skipped.push_back(run.size() == 1 ? std::to_string(run.begin)
                                        : fmt::format("{} to {}", run.begin, run.end - 1));
    lines += run.size();
  }
  if (lines > 0)
    layout.notes.push_back(
        fmt::format("skipped line{} {}, above the data", lines > 1 ? "s" : "", fmt::join(skipped, " and ")));
  layout.may_start_with_count = !header && layout.header.size() == 1 && rows.size() > body + 1 &&
                                is_digits(rows[body][0]) &&
                                std::none_of(rows.begin() + static_cast<Index>(body) + 1, rows.end(),
                                             [](const Record& row) { return is_digits(row[0]); });
}

std::optional<char> sure_decimal_mark(const Sample& sample, std::size_t first) {
  for (std::size_t k = first; k < sample.rows.size(); ++k) {
    for (const Cell& cell : sample.rows[k].cells) {
      for (const char mark : {'.', ','}) {
        if (cell.text.find(mark) != std::string_view::npos && !could_be_thousands(cell.text, mark) &&
            parse_number(cell.text, mark, true))
          return mark;
      }
    }
  }
  return std::nullopt;
}

/// Whether blanks would split the rows too, with each comma inside a number, as in `Ann 4,30` or `4,30`.
bool commas_may_be_decimal(const TableHead& head, const Layout& layout) {
  if (layout.dialect.delimiter != ',' || head.header.row || head.sample.rows.empty()) return false;
  const std::size_t last = *std::max_element(layout.columns.begin(), layout.columns.end());
  const auto reads_so = [&](const Record& row) {
    Records words(row.text, {}, {' '});
    const std::vector<Cell>& cells = words.next()->cells;
    return last < cells.size() && std::all_of(cells.begin(), cells.end(), [](const Cell& cell) {
             return cell.quoted || cell.text.find(',') == std::string_view::npos ||
                    parse_number(cell.text, ',');
           });
  };
  return std::all_of(head.sample.rows.begin(), head.sample.rows.end(), reads_so);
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
  set_start(layout, head, first, wanted);
  if (!head.header.note.empty()) layout.notes.push_back(head.header.note);
  if (!options.delimiter && !options.decimal && commas_may_be_decimal(head, layout))
    layout.notes.emplace_back(
        "the commas are read as separators; if they are decimal marks, give --decimal comma");
  layout.decimal = sure_decimal_mark(head.sample, head.header.body);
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
