// The rows of a table in text, for a known delimiter.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "metrikos/io/formats/text/file.hpp"

namespace metrikos::io {

/// The delimiter of a table with one column.
constexpr char no_delimiter = '\0';

struct Dialect {
  char delimiter = no_delimiter;  ///< a space stands for any run of blanks
  bool quotes = true;             ///< if false, a quote is an ordinary character
  bool hashes = true;             ///< if false, # starts no comment
};

struct Cell {
  std::string_view text;  ///< unquoted and unpadded
  bool quoted = false;
  std::string_view padded = {};  ///< all that is between the quotes
};

/// One line, or several if a quoted cell spans them. It refers to the text.
struct Record {
  Position start, end;
  std::string_view text;  ///< as it stands, without the last line ending
  std::vector<Cell> cells;
  std::size_t filled = 0;   ///< the cells, less any empty ones at the end
  bool is_comment = false;  ///< the line starts with #, and not with a spreadsheet's error such as #N/A
  bool unclosed = false;    ///< a quote runs to the end of the text
  std::vector<std::shared_ptr<const std::string>> unescaped;  ///< cells that differ from the text

  /// Empty past the last cell.
  std::string_view operator[](std::size_t k) const { return k < cells.size() ? cells[k].text : ""; }
};

/// A cell is quoted if it starts with a quote and ends with the closing one. In `"Bob" Smith` the quotes are
/// letters.
class Records {
 public:
  Records(std::string_view text, Position start, Dialect dialect);

  /// Valid until the next call; null at the end.
  const Record* next();

  Position position() const { return record_.end; }
  void seek(Position line) { record_.end = line; }

 private:
  bool ends_cell(const char* at) const;
  const char* skip_padding(const char* at) const;
  const char* end_of_line(const char* at);
  const char* closing_quote(const char* open, const char* limit);
  /// Adds the cell and returns its end, or returns null if the quote does not open one.
  const char* take_quoted(const char* open);

  const char *begin_, *end_;
  /// These keep a long line with many stray quotes from taking quadratic time.
  const char *line_end_ = nullptr, *searched_line_end_ = nullptr;
  Dialect dialect_;
  std::array<bool, 256> stops_ = {};
  Record record_;
};

}  // namespace metrikos::io
