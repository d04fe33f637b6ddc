#include "metrikos/io/formats/text/sample.hpp"

#include <algorithm>
#include <map>

#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

bool has_only_numbers(const Record& row) {
  return std::all_of(row.cells.begin(), row.cells.begin() + static_cast<Index>(row.filled),
                     [](const Cell& cell) { return is_number(cell.text); });
}

/// Whether uneven commas are the decimal marks of a single column, as in the lines 1,5 and 2.
bool has_decimal_commas(const Sample& commas, const Sample& lines) {
  const auto first = std::find_if(lines.rows.begin(), lines.rows.end(), has_number);
  const bool has_header = first != lines.rows.begin() && first[-1].text.find(',') != std::string_view::npos;
  return (!commas.even || commas.count) && first != lines.rows.end() && !has_header &&
         std::all_of(first, lines.rows.end(), has_number);
}

/// Whether blanks read a table better than the delimiter that also splits it evenly. They do for numbers
/// between a mix of tabs and spaces, for numbers with decimal commas, and where they find a header too.
bool blanks_fit_better(const Sample& blanks, const Sample& other) {
  if (!blanks.even || (blanks.width == 1 && other.dialect.delimiter != '\t')) return false;
  const Index gained = other.rows[other.first].start.line - blanks.rows[blanks.first].start.line;
  const Record& last = blanks.rows.back();
  const bool finds_header = gained == 1 && other.dialect.delimiter == ',' && has_number(last);
  return gained >= 0 && !has_only_numbers(other.rows.back()) && (has_only_numbers(last) || finds_header);
}

/// Whether another sample has this one's delimiter only inside quoted cells.
bool cuts_quoted_cells(const Sample& sample, const std::vector<Sample>& all) {
  const auto has_it = [&](const Cell& cell) {
    return cell.text.find(sample.dialect.delimiter) != std::string_view::npos;
  };
  return std::any_of(all.begin(), all.end(), [&](const Sample& other) {
    const std::vector<Cell>& cells = other.rows.back().cells;
    return &other != &sample && other.even && other.width > 1 && other.first <= sample.first &&
           other.rows.size() == sample.rows.size() && std::any_of(cells.begin(), cells.end(), has_it) &&
           std::none_of(sample.rows.back().cells.begin(), sample.rows.back().cells.end(),
                        [](const Cell& cell) { return cell.quoted; }) &&
           std::all_of(cells.begin(), cells.end(),
                       [&](const Cell& cell) { return cell.quoted || !has_it(cell); });
  });
}

/// Whether the first lines are rows, though they do not fit: one is mostly numbers, or two in a row have
/// numbers and the same count of words.
bool hold_data(const std::vector<Record>& rows, std::size_t count) {
  std::size_t above = 0;
  for (std::size_t k = 0; k < count; ++k) {
    Records split(rows[k].text, {}, {' ', true, false});
    const std::vector<Cell>& words = split.next()->cells;
    const std::size_t numbers =
        std::count_if(words.begin(), words.end(), [](const Cell& word) { return is_number(word.text); });
    if ((numbers > 1 && 2 * numbers >= words.size()) || (numbers > 0 && words.size() == above)) return true;
    above = numbers > 0 ? words.size() : 0;
  }
  return false;
}

}  // namespace

bool has_number(const Record& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), [](const Cell& cell) { return is_number(cell.text); });
}

Sample::Sample(std::string_view text, Position start, char delimiter, const TextOptions& options)
    : dialect{delimiter, options.quotes.value_or(true), options.comments.value_or(true)},
      delimiter_is_given(options.delimiter) {
  constexpr std::size_t most_rows = 200, most_comments = 10000, most_bytes = 1 << 18;
  Records records(text, start, dialect);
  for (std::size_t bytes = 0; rows.size() < most_rows && (bytes < most_bytes || rows.size() < 4);) {
    const Record* const record = records.next();
    if (record == nullptr) break;
    if (record->is_comment && rows.empty() && comments.size() < most_comments) comments.push_back(*record);
    if (record->is_comment || record->filled == 0) continue;
    rows.push_back(*record);
    bytes += record->text.size();
  }
  if (rows.empty()) return;
  take_count_line();
  set_width(rows.back().cells.size());
  even = find_even_table();
  if (even) return;
  // The width is then that of most rows. Reading will name the first row that has another.
  std::map<std::size_t, int> rows_of_width;
  for (const Record& row : rows) ++rows_of_width[row.cells.size()];
  const auto is_rarer = [&](const Record& a, const Record& b) {
    return rows_of_width[a.cells.size()] < rows_of_width[b.cells.size()];
  };
  set_width(std::max_element(rows.begin(), rows.end(), is_rarer)->cells.size());
  for (first = 0; !fits(rows[first]) && !has_only_numbers(rows[first]) && !hold_data(rows, first + 1);) ++first;
}

void Sample::take_count_line() {
  const auto line = std::find_if(rows.begin(), rows.end(), has_number);
  if (rows.end() - line < 2 || line->cells.size() > 1 || !is_digits((*line)[0]) || line[1].cells.size() < 2 ||
      greater(line[1].filled, rows.back().filled) < 2 || !has_number(line[1]) ||
      (line->text.find('#') != std::string_view::npos && line->text.find("# ") == std::string_view::npos))
    return;
  count = *line;
  rows.erase(line);
}

void Sample::set_width(std::size_t cells) {
  width = cells;
  least = 1;
  for (const Record& row : rows) {
    if (row.cells.size() == width) least = greater(least, row.filled);
  }
}

/// The table is the last run of rows that fit. What lies above it must look like titles.
bool Sample::find_even_table() {
  for (first = rows.size(); first > 0 && fits(rows[first - 1]);) --first;
  const bool numeric = has_number(rows.back());
  const bool headed = numeric && !has_number(rows[first]);
  const auto is_title = [&](const Record& row) {
    if (headed) return row.filled == 1 || !has_only_numbers(row);
    // Between blanks, any sentence has cells.
    return !has_only_numbers(row) && !fits(row) && (dialect.delimiter == ' ' || !has_number(row));
  };
  // A few lines of a list may split at blanks by chance.
  const bool stands_out = numeric && (dialect.delimiter != ' ' || is_number(rows.back()[0]) || first == 0 ||
                                      rows[first].start.line > rows[first - 1].end.line);
  return std::all_of(rows.begin(), rows.begin() + static_cast<Index>(first), is_title) &&
         (headed || !hold_data(rows, first)) && (stands_out || 2 * first < rows.size());
}

std::vector<char> delimiters(const TextOptions& options) {
  if (options.delimiter) return {*options.delimiter};
  if (options.decimal == ',') return {'\t', ';', ' ', no_delimiter};
  return {'\t', ';', ',', ' ', no_delimiter};
}

Sample sample_by_shape(std::string_view text, Position start, const TextOptions& options,
                       bool blanks_split_words) {
  std::vector<Sample> samples;
  for (const char delimiter : delimiters(options)) samples.emplace_back(text, start, delimiter, options);
  if (samples.size() == 1 || samples.back().rows.empty()) return samples.back();
  const Sample &lines = samples.back(), &blanks = samples.end()[-2];
  for (const bool even : {true, false}) {
    for (const Sample& sample : samples) {
      if (sample.width == 1 || sample.even != even || cuts_quoted_cells(sample, samples)) continue;
      const char delimiter = sample.dialect.delimiter;
      if (delimiter == ',' && has_decimal_commas(sample, lines)) return lines;
      if (delimiter == ' ' && !has_number(sample.rows.back()) && !(even && blanks_split_words)) continue;
      if (even && delimiter == ' ') {
        // Words in a cell may split evenly by chance, beside the true delimiter and one short row.
        const auto ragged = std::find_if(samples.begin(), samples.end() - 2, [&](const Sample& other) {
          return other.width > 1 && other.dialect.delimiter != '\t' && !has_only_numbers(sample.rows.back()) &&
                 other.rows[other.first].start.line < sample.rows[sample.first].start.line;
        });
        if (ragged != samples.end() - 2) return *ragged;
      }
      return even && blanks_fit_better(blanks, sample) ? blanks : sample;
    }
  }
  // Between blanks, a comment may follow a number.
  return blanks.even && blanks.width == 1 && has_number(blanks.rows.back()) ? blanks : lines;
}

}  // namespace metrikos::io
