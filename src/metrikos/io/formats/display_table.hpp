// Tables of text, for a terminal or Markdown.
#pragma once

#include <string>
#include <vector>

namespace metrikos::io {

struct DisplayTable {
  using Row = std::vector<std::string>;
  Row headings;
  /// A row with one cell is a title, which text() shows across the table. An empty one is a gap.
  std::vector<Row> rows = {};

  /// The first `kept` stay in any case.
  void drop_empty_columns(std::ptrdiff_t kept = 0);
  void drop_column(const std::string& heading);
  /// Of its rows in text(), in characters.
  std::size_t width() const;
  /// Columns of numbers are aligned to the right.
  std::string text() const;
  std::string markdown() const;
};

/// The lines of a paragraph, each at most `width` wide unless one word is wider. All but the first are
/// indented.
std::string wrapped(const std::string& text, std::size_t width);

/// Text that Markdown shows as it is.
std::string markdown_text(const std::string& text);

}  // namespace metrikos::io
