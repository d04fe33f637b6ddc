#include "metrikos/io/keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "metrikos/io/text.hpp"

namespace metrikos::io {

std::string without_zero_fraction(const std::string& key) {
  const std::size_t mark = key.find_first_of(".,");
  if (mark == std::string::npos) return key;
  const std::string_view whole(key.data(), mark), rest = std::string_view(key).substr(mark + 1);
  if (!is_digits(whole.substr(starts_with(whole, "-") ? 1 : 0))) return key;
  const bool is_thousand = key[mark] == ',' && rest.size() == 3;
  if (!rest.empty() && rest.find_first_not_of('0') == std::string::npos && !is_thousand)
    return std::string(whole);
  const double number = rest.find('+') == std::string::npos ? not_a_number : parse_number(key).value_or(0.5);
  return std::abs(number) < exact_integers && number == std::floor(number) ? fmt::format("{:.0f}", number)
                                                                           : key;
}

std::string number_as_key(double number, Precision stored) {
  if (std::abs(number) < exact_integers && number == std::floor(number))
    return std::to_string(static_cast<Index>(number));
  if (std::isnan(number)) return "";
  return stored == Precision::f32 ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
}

std::vector<std::string> numbers_as_keys(const Array& array, const std::function<std::string(Index)>& integer) {
  require_memory(40.0 * static_cast<double>(element_count(array.shape)), array.name);
  std::vector<double> numbers(element_count(array.shape));
  array.read_flat({0, static_cast<Index>(numbers.size())}, numbers.data());
  std::vector<std::string> keys(numbers.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const double number = numbers[k];
    if (std::abs(number) >= exact_integers && integer) {
      keys[k] = integer(static_cast<Index>(k));
      if (parse_number(keys[k]) != number)
        throw InputError(array.name + " has scaled keys past 2^53; store them as plain integers");
    } else {
      keys[k] = number_as_key(number, array.precision);
    }
  }
  return keys;
}

strings::StringSet block_keys(const StringList& list) {
  strings::StringSet keys(list.name);
  for (std::size_t k = 0; k < list.ids.size(); ++k)
    list.id_is_missing[k] ? keys.add_missing() : keys.add_utf8(without_zero_fraction(list.ids[k]));
  return keys;
}

}  // namespace metrikos::io
