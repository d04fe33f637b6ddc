// Tables of text, for a terminal or Markdown.
#pragma once

#include <string>
#include <vector>

namespace metrikos::io {

struct DisplayTable {
  using Row = std::vector<std::string>;
  Row headings;
  std::vector<Row> rows = {};  ///< an empty one is a gap between groups

  void drop_empty_columns();
  /// Columns of numbers are aligned to the right.
  std::string text() const;
  std::string markdown() const;
};

/// Text that Markdown shows as it is.
std::string markdown_text(const std::string& text);

}  // namespace metrikos::io
