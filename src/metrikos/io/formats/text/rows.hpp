// The rows of data in a table, with an account of every other line.
#pragma once

#include <limits>

#include "metrikos/io/formats/text/layout.hpp"

namespace metrikos::io {

/// How often something was met, and where first.
struct Occurrences {
  Index count = 0, first_line = std::numeric_limits<Index>::max();

  void add(Index line) { *this += {1, line}; }
  void operator+=(const Occurrences& other) {
    count += other.count;
    first_line = lesser(first_line, other.first_line);
  }
  /// "1 comment, at line 4", or "3 comments, from line 4".
  std::string describe(const char* noun) const;
};

/// The lines that a note must name.
struct OtherLines {
  Occurrences comments, empty;
  Occurrences joined;  ///< rows that a quote has made of lines that could each be one
  Occurrences points;  ///< numbers such as 1.500, where the first rows do not show the decimal mark

  void operator+=(const OtherLines& other);
  std::vector<std::string> notes() const;
};

class Rows {
 public:
  /// Reads the rows from `start` that begin before the offset `stop`. It refers to all its arguments.
  Rows(const TextFile& file, const Layout& layout, const TextOptions& options, Position start, Index stop);

  /// Valid until the next call; null at the end. The row reaches every chosen column. Throws BadLine.
  const Record* next();

  /// A cell of the current row. Throws BadLine unless it is a number, or a gap that the options allow.
  double number(const Record& row, std::size_t column);

  Position position() const { return records_.position(); }
  void seek(Position line) { records_.seek(line); }
  const OtherLines& other_lines() const { return other_; }

 private:
  char mark_of(std::string_view cell, Index line);
  bool could_be_row(const Record& comment) const;
  void check_joined_lines(const Record& row);

  const Layout& layout_;
  const TextOptions& options_;
  Records records_;
  Index stop_;
  OtherLines other_;
};

/// Throws InputError if the table has a count line, and neither its rows nor its comments are that many. The
/// count of a merger tree's file is that of its trees, each of which starts with a comment. It also throws if a
/// single column's first row may be such a count.
void check_count(const Layout& layout, Index rows, const OtherLines& other, const std::string& file);

/// The layout's notes and these, each after the file's name.
std::vector<std::string> notes_of(const std::string& file, const Layout& layout,
                                  const std::vector<std::string>& more);

}  // namespace metrikos::io
