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
  void shift_lines(Index lines) { first_line += count > 0 ? lines : 0; }
  /// "1 comment, at line 4", or "3 comments, from line 4".
  std::string describe(const char* noun) const;
};

/// The lines among the rows that are not rows themselves.
struct OtherLines {
  Occurrences comments, empty;
  Occurrences joined;  ///< rows that a quote has made of lines that could each be one

  void operator+=(const OtherLines& other);
  void shift_lines(Index lines);
  std::vector<std::string> notes() const;
};

class Rows {
 public:
  /// Reads the rows from `start` that begin before the offset `stop`. It refers to all its arguments.
  Rows(const TextFile& file, const Layout& layout, const TextOptions& options, Position start, Index stop);

  /// Valid until the next call; null at the end. The row reaches every chosen column. Throws BadLine.
  const Record* next();

  Position position() const { return records_.position(); }
  const OtherLines& other_lines() const { return other_; }

 private:
  bool could_be_row(const Record& comment) const;
  void check_joined_lines(const Record& row);

  const Layout& layout_;
  const TextOptions& options_;
  Records records_;
  Index stop_;
  OtherLines other_;
};

/// Throws InputError if the table has a count line, and neither its rows nor its comments are that many. The
/// count of a merger tree's file is that of its trees, each of which starts with a comment.
void check_count(const Layout& layout, Index rows, const OtherLines& other, const std::string& file);

/// The layout's notes and these, each after the file's name.
std::vector<std::string> notes_of(const std::string& file, const Layout& layout,
                                  const std::vector<std::string>& more);

}  // namespace metrikos::io
