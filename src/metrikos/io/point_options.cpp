#include "metrikos/io/point_options.hpp"

#include <fmt/format.h>

#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

std::vector<double> numbers_in(const std::string& text, char separator, const char* what) {
  std::vector<double> numbers;
  for (const std::string& word : split(text, separator)) {
    const std::optional<double> number = parse_number(trim(word));
    if (!number) throw InputError(fmt::format("'{}' in {} is not a number", word, what));
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

std::vector<double> parse_edges(const std::string& text, const char* what) {
  if (text.find(':') == std::string::npos) return numbers_in(text, ',', what);
  const std::string kind = text.substr(0, 4);
  if ((kind != "lin:" && kind != "log:") || split(text, ':').size() != 4) {
    throw InputError(fmt::format("bins are written lin:MIN:MAX:COUNT or log:MIN:MAX:COUNT, not '{}'", text));
  }
  const std::vector<double> numbers = numbers_in(text.substr(4), ':', "the bins");
  return points::spaced_edges(kind == "log:", numbers[0], numbers[1], numbers[2]);
}

points::BoxNumbers parse_box(const std::string& text) { return numbers_in(text, ',', "the box"); }

}  // namespace metrikos::io
