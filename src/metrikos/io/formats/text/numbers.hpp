// The numbers in a table's rows, and what they show of its decimal mark.
#pragma once

#include "metrikos/io/formats/text/rows.hpp"

namespace metrikos::io {

/// A cell that a message may have to show. Ranks exchange it as bytes.
struct ExampleCell {
  Index line = 0;  ///< 0 for none
  std::array<char, 40> text = {};

  ExampleCell() = default;
  ExampleCell(Index at, std::string_view cell) : line(at) { cell.copy(text.data(), text.size() - 1); }
  void keep_earlier(const ExampleCell& other) {
    if (line == 0 || (other.line > 0 && other.line < line)) *this = other;
  }
  void shift_lines(Index lines) { line += line > 0 ? lines : 0; }
};

/// The decimal marks that some cells have.
struct DecimalMarks {
  ExampleCell point, comma;                      ///< the first cell with each
  bool sure_point = false, sure_comma = false;   ///< in some cell it cannot separate thousands
  bool short_whole = false, long_whole = false;  ///< there is a whole number below 1000, or one above

  void operator+=(const DecimalMarks& other);
  void shift_lines(Index lines);

  /// Throws InputError where the marks may well separate thousands, and returns a note where they might.
  std::optional<std::string> judge(const Layout& layout, const std::string& file) const;
};

/// Appends the row's chosen cells to `values`. Without --decimal, either mark is read as the decimal one, and
/// `marks` records whether that is safe. Throws BadLine for a cell that is not a number.
void read_numbers(const Record& row, const Layout& layout, const TextOptions& options, DecimalMarks& marks,
                  std::vector<double>& values);

/// The fast path for rows with no padding, gaps or quoted text, whose numbers are whole or have the known
/// decimal mark. Appends their chosen cells, and returns the start of the first other row, or of the last
/// before `stop`.
Position read_plain_rows(std::string_view text, Position start, Index stop, const Layout& layout,
                         const TextOptions& options, DecimalMarks& marks, std::vector<double>& values);

}  // namespace metrikos::io
