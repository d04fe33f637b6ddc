// The first rows of a text under one delimiter, and the choice of delimiter.
#pragma once

#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/formats/text/records.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

struct Sample {
  /// Reads from `start` with this delimiter, and finds where the table begins.
  Sample(std::string_view text, Position start, char delimiter, const TextOptions& options);

  Dialect dialect;
  bool delimiter_is_given;
  MissingMarkers missing;
  std::vector<Record> rows;      ///< neither empty nor comments
  std::vector<Record> comments;  ///< those above the first row
  std::optional<Record> count;   ///< a lone whole number above the first row of numbers; it is not in `rows`

  std::size_t width = 1;            ///< cells in a row of the table
  std::size_t least = 1;            ///< the same, less the columns at the end that are empty all through
  std::size_t first = 0;            ///< the rows above this one are titles
  bool even = true;                 ///< the rows from `first` all fit
  std::size_t width_at_blanks = 0;  ///< if its commas could all be decimal marks, the columns that it then has

  bool has_word(const Record& row, std::size_t column) const { return is_word(row[column], missing); }
  bool fits(const Record& row) const { return row.cells.size() >= least && row.filled <= width; }

 private:
  void take_count_line();
  void set_width(std::size_t cells);
  bool find_even_table();
};

bool has_number(const Record& row);

/// Those to try, in order.
std::vector<char> delimiters(const TextOptions& options);

/// The sample under the delimiter that splits the rows best. Unless `blanks_split_words`, blanks only
/// split rows that have numbers.
Sample sample_by_shape(std::string_view text, Position start, const TextOptions& options,
                       bool blanks_split_words);

}  // namespace metrikos::io
