// Works out how a table is laid out, from its first rows.
#pragma once

#include "metrikos/io/formats/text/records.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

struct Layout {
  char delimiter = no_delimiter;
  Index first_line = 1;              ///< of the data
  std::size_t width = 1;             ///< cells in a row
  std::vector<std::string> header;   ///< empty if there is none
  std::vector<std::size_t> columns;  ///< those chosen

  /// The column's name in quotes, or its number from 1.
  std::string label(std::size_t column) const;
};

/// `wanted` holds column names, in any letter case, or numbers from 1; with none, every column is chosen.
/// Throws InputError, listing the columns, when one is missing.
Layout find_layout(std::string_view text, const std::string& file, const std::vector<std::string>& wanted,
                   const TextOptions& options);

/// Whether the cell is one of the usual words for a missing number, such as NA.
bool marks_a_gap(const std::string& cell);

}  // namespace metrikos::io
