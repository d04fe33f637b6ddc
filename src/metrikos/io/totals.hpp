// Refuses a row or column of totals, which would count everything twice.
#pragma once

#include <string_view>

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// Whether the label starts or ends with a word such as Total, Sum or All.
bool names_a_total(std::string_view label);

/// Those words, with a | between them.
std::string total_words_pattern();

/// A row whose label names a total.
struct TotalRow {
  Index row;
  Index line;  ///< 0 in a format without lines
  std::string label;
};

/// Collective. Throws InputError if one of these rows is the sum of the others, or if together they are. Each
/// rank gives a range of the table's rows, and those in it that are named as totals, in order.
void refuse_total_rows(const Array& table, Range own, const std::vector<TotalRow>& named,
                       const std::string& file, const Communicator& ranks,
                       const std::shared_ptr<const RowSet>& kept);

/// Collective. The same for the columns whose headings name a total.
void refuse_total_columns(const Array& table, const Communicator& ranks);

}  // namespace metrikos::io
