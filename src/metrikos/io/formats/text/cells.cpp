#include "metrikos/io/formats/text/cells.hpp"

#include "metrikos/io/text.hpp"

namespace metrikos::io {

bool is_number(std::string_view cell) { return parse_number(cell, '.', true) || parse_number(cell, ',', true); }

bool is_word(std::string_view cell, const MissingMarkers& missing) {
  const std::size_t digit = cell.find_first_of("0123456789");
  const bool starts_as_number = digit != std::string_view::npos && digit <= cell.find_first_not_of("+-.$<>~") &&
                                cell.find(' ') == std::string_view::npos;
  return cell.find_first_not_of("-?.") != std::string_view::npos && !starts_as_number && !is_number(cell) &&
         !MissingMarkers().has(cell) && !missing.has(cell);
}

bool could_be_thousands(std::string_view cell, char mark) {
  return cell.size() < 40 && has_thousands(cell, mark, mark == '.' ? ',' : '.') &&
         cell[cell.find_first_not_of("+-")] != '0';
}

}  // namespace metrikos::io
