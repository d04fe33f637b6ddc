// The fast path for rows of numbers.
#pragma once

#include "metrikos/io/formats/text/layout.hpp"

namespace metrikos::io {

/// Reads the rows that Rows would give with nothing to remark: each is one line, and has a plain number or a
/// gap in every chosen column. Cells may be padded or quoted.
class PlainRows {
 public:
  /// It refers to the file and the options.
  PlainRows(const TextFile& file, const Layout& layout, const TextOptions& options);

  /// Appends the chosen cells of the rows from `start` that begin before the offset `stop`, up to the first
  /// that is not plain. Returns where it stopped. Several threads may call it at once.
  Position read(Position start, Index stop, std::vector<double>& values) const;

 private:
  /// Each returns the end of what it took, or null if that is not plain.
  const char* take_row(const char* at, double* values) const;
  const char* take_other(const char* at, bool quoted, bool is_first, double* value) const;
  const char* take_separator(const char* at, bool is_last) const;
  const char* skip_padding(const char* at) const;

  struct Column {
    int place;       ///< among the chosen, or -1
    char separator;  ///< the byte that usually follows it
  };

  const char* text_;
  const TextOptions& options_;
  Dialect dialect_;
  bool empty_rows_are_gaps_;
  char mark_, bare_mark_;
  Index doubtful_places_;  ///< 3 while a point may separate thousands
  Index limit_ = 0;  ///< a row that starts before this has a line end, and decimal::overread bytes after it
  std::size_t chosen_;
  std::vector<Column> columns_;
};

}  // namespace metrikos::io
