#include "metrikos/io/formats/json.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace metrikos::io {

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string dump_contents(const Json& json) {
  const std::string text = dump(json);
  return text.substr(1, text.size() - 2);
}

Json json_number(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

Json json_number(float value) {
  std::array<char, 32> digits{};
  const char* const end =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::scientific).ptr;
  double shortest = 0;
  std::from_chars(digits.data(), end, shortest);
  return json_number(shortest);
}

Json json_number(Index value) { return value; }

}  // namespace metrikos::io
