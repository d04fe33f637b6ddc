// Columns of numbers or strings from a table in text.
#pragma once

#include "metrikos/io/spec.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

struct NumberTable {
  Index columns = 1;
  std::vector<double> values;  ///< row by row
};

/// `selector` lists columns between commas. Without one the table must have `columns` columns, unless that is
/// 0. Throws InputError, with the line and the column, for a cell that is not a number.
NumberTable parse_numbers(std::string_view text, const std::string& file, const std::string& selector,
                          const TextOptions& options, int columns);

/// One list for each wanted column.
std::vector<std::vector<std::string>> parse_columns(std::string_view text, const std::string& file,
                                                    const std::vector<std::string>& wanted,
                                                    const TextOptions& options);

}  // namespace metrikos::io
