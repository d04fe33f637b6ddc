#include "metrikos/io/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

StringList read_strings(const InputSpec& spec, const std::string& id) {
  StringList list;
  list.name = input_name(spec.files[0], spec.selector);
  for (const std::string& file : spec.files) {
    const InputFormat& format = format_of(file, spec.selector);
    if (format.read_strings == nullptr) throw InputError(file + " holds points, not strings");
    StringList part = format.read_strings(file, spec, id);
    if (!id.empty() && part.ids.size() != part.text.size()) {
      throw InputError(
          fmt::format("{} has {} strings but {} keys in {}", file, part.text.size(), part.ids.size(), id));
    }
    if (file == spec.files[0]) list.empty_is_missing = part.empty_is_missing;
    std::move(part.text.begin(), part.text.end(), std::back_inserter(list.text));
    list.empty_rows += part.empty_rows;
    list.notes.insert(list.notes.end(), part.notes.begin(), part.notes.end());
    std::move(part.ids.begin(), part.ids.end(), std::back_inserter(list.ids));
  }
  if (list.text.empty()) throw InputError(list.name + " has no strings");
  return list;
}

void require_utf8_strings(const std::vector<std::string>& strings, const std::string& name) {
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (find_invalid_utf8(strings[i]) != std::string::npos)
      throw InputError(fmt::format("{}: the string at index {} is not UTF-8", name, i));
  }
}

std::vector<std::string> numbers_as_keys(const Array& array) {
  require_memory(40.0 * static_cast<double>(element_count(array.shape)), array.name);
  std::vector<double> numbers(element_count(array.shape));
  array.read_flat({0, static_cast<Index>(numbers.size())}, numbers.data());
  std::vector<std::string> keys;
  for (const double number : numbers) {
    if (std::abs(number) >= 0x1p53) throw InputError(array.name + " has keys past 2^53; store them as strings");
    keys.push_back(fmt::format("{}", number));
  }
  return keys;
}

}  // namespace metrikos::io
