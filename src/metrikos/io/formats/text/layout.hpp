// How a table is laid out, worked out from its first rows. docs/inputs.md states the rules.
#pragma once

#include "metrikos/io/formats/text/records.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

struct Layout {
  Dialect dialect;
  Position start;  ///< of the data; what lies above is the header, or is named in the notes
  Index end = 0;   ///< the offset where the data ends

  std::vector<std::string> header;   ///< a name, perhaps empty, for each column
  std::size_t least = 1;             ///< a row may leave out the columns after these, which are empty so far
  std::vector<bool> numeric;         ///< whether each column holds numbers
  std::vector<std::size_t> columns;  ///< those chosen
  bool empty_rows_are_gaps = false;  ///< those that fit the table
  bool even = true;                  ///< the first rows all fit

  /// A line that says how many rows follow.
  struct Count {
    Index rows, line;
  };
  std::optional<Count> count;
  std::optional<double> lone_whole_number;  ///< at the top of a single column of fractions
  std::optional<char> decimal;              ///< the mark that the first rows show

  std::vector<std::string> notes;
  std::string question;  ///< why the table cannot be read without an option; empty if it can

  /// Tables have them where the comma is the decimal mark.
  bool has_semicolons() const { return dialect.delimiter == ';' && least > 1; }
  bool fits(const Record& row) const { return row.cells.size() >= least && row.filled <= header.size(); }
};

/// What a caller wants of a table.
struct ColumnRequest {
  std::vector<std::string> columns;  ///< names, or numbers from 1; with none, all but the rows' labels
  bool numbers = false;
};

/// Throws InputError, listing the columns, when one is missing.
Layout find_layout(const TextFile& file, const ColumnRequest& wanted, const TextOptions& options);

/// Where the text starts after --skip.
Position after_skipping(const TextFile& file, Index lines);

/// The end of the text, less any blank lines.
Index end_of_content(std::string_view text);

}  // namespace metrikos::io
