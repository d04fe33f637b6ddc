#include "metrikos/io/formats/text/cells.hpp"

#include <strings.h>

#include <algorithm>

#include "metrikos/io/formats/text/records.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

bool is_number(std::string_view cell) { return parse_number(cell, '.', true) || parse_number(cell, ',', true); }

bool is_missing_marker(std::string_view cell) {
  const std::initializer_list<std::string_view> markers = {"na", "n/a", "<na>", "null", "none", "-", "?"};
  return is_spreadsheet_error(cell) ||
         std::any_of(markers.begin(), markers.end(), [&](std::string_view marker) {
           return cell.size() == marker.size() && strncasecmp(cell.data(), marker.data(), cell.size()) == 0;
         });
}

bool is_word(std::string_view cell) {
  const std::size_t digit = cell.find_first_of("0123456789");
  const bool starts_as_number = digit != std::string_view::npos && digit <= cell.find_first_not_of("+-.$<>~") &&
                                cell.find(' ') == std::string_view::npos;
  return !cell.empty() && !starts_as_number && !is_number(cell) && !is_missing_marker(cell);
}

bool could_be_thousands(std::string_view cell, char mark) {
  return cell.size() < 40 && has_thousands(cell, mark, mark == '.' ? ',' : '.') &&
         cell[cell.find_first_not_of("+-")] != '0';
}

}  // namespace metrikos::io
