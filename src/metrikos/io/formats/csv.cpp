#include "metrikos/io/formats/csv.hpp"

#include <csv.h>

#include <cstring>

namespace metrikos::io {

CsvParser::CsvParser(char delimiter, std::function<void(std::string_view)> on_cell,
                     std::function<void()> on_row)
    : parser_(std::make_unique<csv_parser>()), on_cell_(std::move(on_cell)), on_row_(std::move(on_row)) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter);
  // libcsv drops the blanks around a cell, and would drop this delimiter with them.
  if (delimiter == ' ') csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
}

CsvParser::~CsvParser() { csv_free(parser_.get()); }

void CsvParser::feed(std::string_view text) {
  const auto on_cell = [](void* data, std::size_t size, void* self) {
    static_cast<CsvParser*>(self)->on_cell_({static_cast<const char*>(data), size});
  };
  const auto on_row = [](int /*ending*/, void* self) { static_cast<CsvParser*>(self)->on_row_(); };
  csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this);
}

std::vector<std::vector<std::string>> csv_rows(std::string_view text) {
  std::vector<std::vector<std::string>> rows(1);
  CsvParser parser(
      ',', [&](std::string_view cell) { rows.back().emplace_back(cell); }, [&] { rows.emplace_back(); });
  parser.feed(text);
  parser.feed("\n");
  rows.pop_back();
  return rows;
}

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string_view::npos &&
                       (std::strchr("=+-@", text[first]) != nullptr || text[0] == '\t' || text[0] == '\r');
  std::string safe = (formula ? "'" : "") + std::string(text);
  if (safe.find_first_of(",;\"\t\r\n#") == std::string::npos && first == 0 && safe.back() != ' ') return safe;
  std::string quoted(2 * safe.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), safe.data(), safe.size()));
  return quoted;
}

}  // namespace metrikos::io
