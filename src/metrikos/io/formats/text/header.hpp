// Which of a table's first rows is its header.
#pragma once

#include "metrikos/io/formats/text/layout.hpp"
#include "metrikos/io/formats/text/sample.hpp"

namespace metrikos::io {

struct Header {
  std::optional<Record> row;  ///< it may be a comment
  std::size_t body = 0;       ///< the first of the sample's rows under it
  bool row_names = false;     ///< each row starts with a name that has no heading, as R writes them
  std::string note = {}, question = {};

  /// With an empty one for the row names.
  std::vector<std::string> names(char delimiter) const;
};

/// The first row that has all the names and fits the rows under it. Unless `must_fit`, a row that has the names
/// is enough.
std::optional<Header> header_with_names(const Sample& sample, const std::vector<std::string>& names,
                                        const std::string& file, bool must_fit);

/// For columns that were not chosen by name.
Header header_by_shape(const Sample& sample, const ColumnRequest& wanted, std::optional<bool> given);

/// Whether each column has at least as many numbers as words, in the rows from `first`.
std::vector<bool> numeric_columns(const Sample& sample, std::size_t first, std::size_t width);

/// How many of the columns of numbers have a word in this row.
std::size_t words_above_numbers(const Sample& sample, const Record& row, const std::vector<bool>& numeric);

}  // namespace metrikos::io
