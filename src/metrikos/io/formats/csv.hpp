// Reading and writing CSV. This is the only user of libcsv.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace metrikos::io {

/// Splits text into cells and rows. The text may arrive in pieces that end anywhere, inside quotes too.
class CsvParser {
 public:
  CsvParser(char delimiter, std::function<void(std::string_view)> on_cell, std::function<void()> on_row);
  ~CsvParser();
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;

  /// A row is reported when its line ending arrives.
  void feed(std::string_view text);

 private:
  std::unique_ptr<csv_parser> parser_;
  std::function<void(std::string_view)> on_cell_;
  std::function<void()> on_row_;
};

/// The rows of a whole comma-separated text.
std::vector<std::vector<std::string>> csv_rows(std::string_view text);

/// A CSV cell that holds a user's text: quoted where needed, and after an apostrophe where a spreadsheet would
/// take it for a formula.
std::string csv_text(std::string_view text);

}  // namespace metrikos::io
