#include "metrikos/io/formats/text/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

constexpr const char* read_as_header = ", is read as the header; if it is data, give --header no";

bool has_names(const std::vector<std::string>& header, const std::vector<std::string>& names,
               const std::string& file) {
  return std::all_of(names.begin(), names.end(), [&](const std::string& name) {
    return is_column_number(name) || find_column(name, header, file);
  });
}

/// Whether every row under this one has one more cell, which names it. R quotes these names unless told not to.
/// Bare ones look like a single column of 1,5 or Smith, John or 1 High Street, so they need more evidence.
bool lacks_heading_of_row_names(const Sample& sample, std::size_t header, bool is_surely_header) {
  const Record& top = sample.rows[header];
  const auto body = sample.rows.begin() + static_cast<Index>(header) + 1;
  const std::size_t width = top.cells.size() + 1;
  bool quoted = top.cells[0].quoted, reaches_end = false, numbered = true;
  std::set<std::string_view> names;
  for (auto row = body; row != sample.rows.end(); ++row) {
    const std::string_view name = (*row)[0];
    if (row->cells.size() != width || !names.insert(name).second || (is_number(name) && !is_digits(name)))
      return false;
    quoted &= row->cells[0].quoted;
    numbered &= is_digits(name);
    reaches_end |= row->filled == width;
  }
  const char delimiter = sample.dialect.delimiter;
  const bool splits_surely = sample.delimiter_is_given || delimiter == '\t' || delimiter == ';';
  const bool bare = (numbered && splits_surely) || (width > 2 && delimiter != ',');
  return reaches_end && (quoted || (is_surely_header && bare));
}

/// The ways in which a row's numbers are like headings.
struct LikeHeadings {
  std::size_t numbers = 0;
  bool are_years = true, count_up = true;

  explicit LikeHeadings(const Record& row) {
    double before = 0;
    for (const Cell& cell : row.cells) {
      if (!is_number(cell.text)) continue;
      const double number = is_digits(cell.text) ? parse_number(cell.text).value_or(0) : not_a_number;
      are_years &= number >= 1800 && number <= 2200;
      count_up &= numbers++ == 0 || number == before + 1;
      before = number;
    }
    are_years &= numbers > 0;
    count_up &= numbers > 1;
  }
};

/// For a table with no numbers, where nothing else tells a header from a row.
bool has_usual_heading(const Record& row) {
  const std::set<std::string> usual = {"address", "city", "id", "key", "label", "text", "title", "word"};
  return std::any_of(row.cells.begin(), row.cells.end(), [&](const Cell& cell) {
    const std::string word = strings::folded(std::string(cell.text));
    return usual.count(word) > 0 || (word.size() >= 4 && word.substr(word.size() - 4) == "name");
  });
}

std::string quote_line(const Record& row) {
  return fmt::format("line {}, '{:.40}{}'", row.start.line, row.text.substr(0, row.text.find_first_of("\r\n")),
                     row.text.size() > 40 ? "..." : "");
}

/// A first row with no word above numbers is data. Adds a note if it might be a header, and a
/// question (an error) if it probably is.
void flag_possible_header(const Sample& sample, bool has_numbers, Header& header) {
  const auto top = sample.rows.begin() + static_cast<Index>(header.body);
  if (top + 1 == sample.rows.end() && has_numbers) return;
  const LikeHeadings first(*top);
  const bool stands_out = std::any_of(top + 1, sample.rows.end(), [&](const Record& row) {
    const LikeHeadings other(row);
    return (first.are_years && !other.are_years) || (first.count_up && !other.count_up);
  });
  const bool from_pandas = (*top)[0].empty() && (*top)[1] == "0" && (top->filled == 2 || first.count_up) &&
                           !top[has_numbers ? 1 : 0][0].empty();
  if (from_pandas || (stands_out && first.numbers > 1 && first.numbers < top->filled)) {
    header.question =
        quote_line(*top) + ", could be a header or a row; say which with --header yes or --header no";
  } else if (((*top)[0].empty() && !has_number(*top)) || !has_numbers || stands_out ||
             (top->text == "0" && !is_digits(top[1][0]))) {
    header.note = quote_line(*top) + ", is read as data; if it is a header, give --header yes";
  }
}

}  // namespace

std::vector<std::string> Header::names(char delimiter) const {
  std::vector<std::string> all(row_names ? 1 : 0);
  if (!row) return all;
  for (const Cell& cell : row->cells) all.emplace_back(cell.text);
  if (!row->is_comment) return all;
  all[0].erase(std::remove(all[0].begin(), all[0].end(), '"'), all[0].end());
  all[0] = std::string(trim(all[0].erase(0, all[0].find_first_not_of('#'))));
  if (all[0].empty() && delimiter == ' ' && all.size() > 1) all.erase(all.begin());
  return all;
}

std::optional<Header> header_with_names(const Sample& sample, const std::vector<std::string>& names,
                                        const std::string& file, bool must_fit) {
  const char delimiter = sample.dialect.delimiter;
  const bool may_be_alone = delimiter == no_delimiter || sample.delimiter_is_given;
  const auto is_named = [&](const Record& row) { return has_names(Header{row}.names(delimiter), names, file); };
  for (std::size_t k = 0; k < sample.rows.size(); ++k) {
    const Record& row = sample.rows[k];
    if (!is_named(row)) continue;
    const Record* const next = k + 1 < sample.rows.size() ? &sample.rows[k + 1] : nullptr;
    if (next != nullptr && delimiter == ' ' && is_named(*next)) continue;  // a title that uses the words
    if (lacks_heading_of_row_names(sample, k, true)) return Header{row, k + 1, true};
    // A single name is a header of one column only where nothing splits the rows.
    const bool splits =
        row.cells.size() > 1 || (next != nullptr && next->cells.size() > 1 && next->filled == 1);
    if (!splits && !may_be_alone) continue;
    if (!must_fit || next == nullptr || (next->cells.size() >= row.filled && next->filled <= row.cells.size()))
      return Header{row, k + 1};
  }
  for (auto comment = sample.comments.rbegin(); comment != sample.comments.rend(); ++comment) {
    const std::vector<std::string> found = Header{*comment}.names(delimiter);
    if ((found.size() == 1 && !may_be_alone) || !is_named(*comment)) continue;
    if (sample.rows.empty()) return Header{*comment};
    // Words in a comment are names only if they match the row under them, and are not in a sentence above text.
    const Record& next = sample.rows[0];
    if (next.cells.size() >= found.size() && next.filled <= found.size() && !is_named(next) &&
        (delimiter != ' ' || found.size() == 1 || has_number(next)))
      return Header{*comment};
  }
  return std::nullopt;
}

Header header_by_shape(const Sample& sample, const ColumnRequest& wanted, std::optional<bool> given) {
  const std::vector<Record>& rows = sample.rows;
  Header header{{}, sample.first};
  if (rows.empty() || given == false) return header;
  if (sample.first > 0 && lacks_heading_of_row_names(sample, sample.first - 1, given.has_value()))
    return {rows[sample.first - 1], sample.first, true};

  std::vector<bool> numeric = numeric_columns(sample, sample.first + 1, sample.width);
  // Nothing shows that a lone row's columns are for numbers, but that numbers are wanted.
  if (wanted.numbers && wanted.columns.empty() &&
      (sample.width == 1 ? has_number(rows.back()) : rows.size() == 1))
    numeric.assign(sample.width, true);
  for (const std::string& name : wanted.numbers ? wanted.columns : std::vector<std::string>{}) {
    if (is_column_number(name) && std::stoul(name) - 1 < numeric.size()) numeric[std::stoul(name) - 1] = true;
  }
  // Among the rows above the first number, the first with a word, or the first after an empty line.
  for (std::size_t k = sample.first; k < rows.size(); ++k) {
    const bool numbers = has_number(rows[k]);
    if (words_above_numbers(sample, rows[k], numeric) > 0 && (k == sample.first || !numbers) &&
        (!header.row || rows[k].start.line > rows[k - 1].end.line))
      header = {rows[k], k + 1};
    if (numbers) break;
  }
  // A first row with a number, or one that tops a list of strings with no usual heading, might be data.
  if (header.row && !given && (has_number(*header.row) || (!wanted.numbers && !has_usual_heading(*header.row))))
    header.note = quote_line(*header.row) + read_as_header;
  if (header.row) return header;

  for (const Record& comment : sample.comments) {
    std::vector<std::string> names = Header{comment}.names(sample.dialect.delimiter);
    while (names.size() > sample.least && names.back().empty()) names.pop_back();
    const bool matches = names.size() >= sample.least && names.size() <= sample.width &&
                         (names.size() > 1 || (given && names[0].find(' ') == std::string::npos));
    if (sample.first == 0 && matches && has_number(rows[0]) &&
        std::all_of(names.begin(), names.end(), [](const std::string& name) { return is_word(name); }))
      header.row = comment;
  }
  if (header.row) return header;

  const bool has_numbers = std::count(numeric.begin(), numeric.end(), true) > 0;
  const Record& top = rows[sample.first];
  if (given || (!has_numbers && sample.least > 1 && has_usual_heading(top)))
    return {top, sample.first + 1, false, given ? "" : quote_line(top) + read_as_header};
  flag_possible_header(sample, has_numbers, header);
  return header;
}

std::vector<bool> numeric_columns(const Sample& sample, std::size_t first, std::size_t width) {
  std::vector<bool> numeric(width);
  for (std::size_t column = 0; column < width; ++column) {
    int numbers = 0, words = 0;
    for (std::size_t k = first; k < sample.rows.size(); ++k) {
      is_number(sample.rows[k][column]) ? ++numbers : words += sample.has_word(sample.rows[k], column) ? 1 : 0;
    }
    numeric[column] = numbers > 0 && numbers >= words;
  }
  return numeric;
}

std::size_t words_above_numbers(const Sample& sample, const Record& row, const std::vector<bool>& numeric) {
  std::size_t words = 0;
  for (std::size_t column = 0; column < numeric.size(); ++column)
    words += numeric[column] && sample.has_word(row, column) ? 1 : 0;
  return words;
}

}  // namespace metrikos::io
