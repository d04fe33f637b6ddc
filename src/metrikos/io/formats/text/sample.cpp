#include "metrikos/io/formats/text/sample.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

bool has_only_numbers(const Record& row) {
  return std::all_of(row.cells.begin(), row.cells.begin() + static_cast<Index>(row.filled),
                     [](const Cell& cell) { return is_number(cell.text); });
}

/// Whether every comma in the table, and in the line above it, is quoted or inside a number, as in `Ann 4,30`.
bool has_commas_only_in_numbers(const Sample& blanks) {
  const auto is_fine = [](const Cell& cell) {
    return cell.quoted || cell.text.find(',') == std::string_view::npos || is_number(cell.text);
  };
  return std::all_of(
      blanks.rows.begin() + greater<Index>(blanks.first, 1) - 1, blanks.rows.end(),
      [&](const Record& row) { return std::all_of(row.cells.begin(), row.cells.end(), is_fine); });
}

Index first_line(const Sample& sample) { return sample.rows[sample.first].start.line; }

/// Of two delimiters, the one with the greater merit is taken, and on a tie the earlier.
auto merit(const Sample& sample) {
  const Record& last = sample.rows.back();
  const bool has_quotes =
      std::any_of(last.cells.begin(), last.cells.end(), [](const Cell& cell) { return cell.quoted; });
  return std::tuple(sample.even, has_quotes, has_only_numbers(last));
}

/// Whether a line that does not fit is a row all the same, since it is mostly numbers.
bool holds_data(const Record& row) {
  const std::vector<std::string_view> words = words_of(row.text);
  const std::size_t numbers = std::count_if(words.begin(), words.end(), is_number);
  return has_only_numbers(row) || (numbers > 1 && 2 * numbers >= words.size());
}

}  // namespace

bool has_number(const Record& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), [](const Cell& cell) { return is_number(cell.text); });
}

Sample::Sample(std::string_view text, Position start, char delimiter, const TextOptions& options)
    : dialect{delimiter, options.quotes.value_or(true), options.comments.value_or(true)},
      delimiter_is_given(options.delimiter),
      missing(options.missing) {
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
  for (first = 0; !fits(rows[first]) && !holds_data(rows[first]);) ++first;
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
    return !holds_data(row) && !fits(row) && (dialect.delimiter == ' ' || !has_number(row));
  };
  // A few lines of a list may split at blanks by chance.
  const bool stands_out = numeric && (dialect.delimiter != ' ' || is_number(rows.back()[0]) || first == 0 ||
                                      rows[first].start.line > rows[first - 1].end.line);
  const auto top = rows.begin() + static_cast<Index>(first);
  const auto are_rows = [&](const Record& a, const Record& b) {
    return !headed && a.cells.size() == b.cells.size() && has_number(a) && has_number(b);
  };
  return std::all_of(rows.begin(), top, is_title) && std::adjacent_find(rows.begin(), top, are_rows) == top &&
         (stands_out || 2 * first < rows.size());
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
  const bool has_numbers = has_number(blanks.rows.back());
  const bool in_numbers = !options.decimal && has_numbers && has_commas_only_in_numbers(blanks);
  Sample* best = nullptr;
  for (Sample& sample : samples) {
    if (sample.width == 1) continue;
    if (sample.dialect.delimiter == ',' && in_numbers) {
      const bool blanks_find_header = blanks.width > 1 && first_line(blanks) + 1 == first_line(sample);
      const bool skips_rows = sample.first > blanks.first + 1;
      if (blanks.even && (!sample.even || sample.count || blanks_find_header || skips_rows)) continue;
      sample.width_at_blanks = blanks.width;
    }
    // Words split evenly at blanks by chance, as in a list of names or beside the true delimiter.
    if (&sample == &blanks && !(blanks.even && has_only_numbers(blanks.rows.back()))) {
      if (!has_numbers && !(blanks.even && blanks_split_words)) continue;
      if (best != nullptr && (best->even || first_line(*best) < first_line(blanks))) continue;
    }
    // What is a row of numbers under an earlier delimiter is no title under a later one.
    if (best != nullptr && best->even && first_line(*best) < first_line(sample) &&
        has_number(best->rows[best->first]))
      continue;
    if (best == nullptr || merit(sample) > merit(*best)) best = &sample;
  }
  // Between blanks, a comment may follow a number.
  return best != nullptr ? *best : blanks.even && has_numbers ? blanks : lines;
}

}  // namespace metrikos::io
