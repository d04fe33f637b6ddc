// The texts that stand for a missing cell of a table.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace metrikos::io {

/// Whether the cell is an error value of a spreadsheet, such as #N/A or #REF!.
bool is_spreadsheet_error(std::string_view cell);

class MissingMarkers {
 public:
  /// Those of pandas' read_csv, and the spreadsheets' errors.
  MissingMarkers() = default;
  /// In their place, the texts between the commas of `list`, or no text for `none`.
  explicit MissingMarkers(const std::string& list);

  bool is_given() const { return given_.has_value(); }

  /// An empty cell is missing whatever the markers are.
  bool has(std::string_view cell) const;

  /// The markers that are numbers, such as -999.
  std::vector<double> numbers() const;

 private:
  std::optional<std::vector<std::string>> given_;
};

}  // namespace metrikos::io
