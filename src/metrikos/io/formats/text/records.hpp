// The rows of a table in text, for a known delimiter.
#pragma once

#include <vector>

#include "metrikos/io/formats/csv.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

/// The delimiter of a table with one column.
constexpr char no_delimiter = '\0';

struct Record {
  Index line = 0;
  std::vector<std::string> cells;  ///< unquoted and unpadded
  bool hashed = false;             ///< the line starts with #
  bool remark = false;             ///< and a blank follows, as in prose
  bool unclosed = false;           ///< a quote runs to the end of the text
};

/// Skips rows that have nothing but blanks and delimiters. A delimiter of ' ' stands for any run of blanks.
class Records {
 public:
  Records(std::string_view text, char delimiter);

  /// Valid until the next call; null at the end.
  const Record* next();

 private:
  void add_cell(std::string_view cell);
  /// A row with no quote needs no parser, which would take longer than all the rest of reading it.
  void split_unquoted(std::string_view line);

  Lines lines_;
  char delimiter_;
  CsvParser parser_;
  Record record_;
  std::size_t filled_ = 0;
  bool complete_ = false;
};

}  // namespace metrikos::io
