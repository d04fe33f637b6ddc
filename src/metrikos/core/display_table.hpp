// Tables of text, for a terminal, Markdown or a spreadsheet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace metrikos {

struct DisplayTable {
  using Row = std::vector<std::string>;
  Row headings;
  /// A row with one cell is a title, which text() shows across the table. An empty one is a gap.
  std::vector<Row> rows = {};

  /// The first `kept` columns stay even if empty.
  void drop_empty_columns(std::ptrdiff_t kept = 0);
  void drop_column(const std::string& heading);
  /// The width of text(), in characters.
  std::size_t width() const;
  /// Columns of numbers are aligned to the right.
  std::string text() const;
  std::string markdown() const;
};

/// The lines of a paragraph, each at most `width` wide unless one word is wider. All but the first are
/// indented.
std::string wrap_lines(const std::string& text, std::size_t width);

/// Text that Markdown shows as it is.
std::string markdown_text(const std::string& text);

/// A CSV cell that holds a user's text: quoted where needed, and after an apostrophe where a spreadsheet would
/// take it for a formula.
std::string csv_text(std::string_view text);

}  // namespace metrikos
