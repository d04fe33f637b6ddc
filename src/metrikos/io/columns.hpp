// Choosing columns of a table by name or number, in any format.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace metrikos::io {

/// The names between the commas of a selector; none for an empty one.
std::vector<std::string> column_list(const std::string& selector);

/// Whether a name could be a column's number. One of four digits is more likely a year.
bool is_column_number(const std::string& name);

/// The column of this name: spelt exactly, else in another letter case, else followed by its number as in
/// `x(17)`. Throws InputError if several fit.
std::optional<std::size_t> find_column(const std::string& name, const std::vector<std::string>& header,
                                       const std::string& file);

/// The columns of these names, or numbers from 1. `header` has a name, perhaps empty, for each column. Throws
/// InputError, listing the columns, when one is missing.
std::vector<std::size_t> choose_columns(const std::vector<std::string>& wanted,
                                        const std::vector<std::string>& header, const std::string& file);

/// As open_array()'s `columns`: RA, Dec and perhaps a distance.
constexpr int sky_columns = -1;
/// Or RA, Dec and a redshift.
constexpr int redshift_columns = -2;

inline bool is_on_sky(int columns) { return columns == sky_columns || columns == redshift_columns; }

/// The columns of a table that was named without any. For points they are those with the known names, if the
/// table has names. Otherwise they are all, which must be as many as open_array()'s `columns` asks for.
std::vector<std::size_t> default_columns(const std::vector<std::string>& header, int columns,
                                         const std::string& file);

/// choose_columns() for a selector, or default_columns() for an empty one. A table's only column needs no name.
std::vector<std::size_t> selected_columns(const std::string& selector, const std::vector<std::string>& header,
                                          int columns, const std::string& file);

/// Throws InputError if the chosen columns' names say that they are not what `columns` asks for.
void check_sky_headings(const std::vector<std::string>& headings, int columns, const std::string& name);

/// Throws InputError if a selector that is not one column's name lists several.
void require_one_column(const std::string& selector, const std::string& file);

/// The column's name in quotes, or its number from 1.
std::string column_label(const std::vector<std::string>& header, std::size_t column);

}  // namespace metrikos::io
