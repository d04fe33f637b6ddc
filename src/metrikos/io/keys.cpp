#include "metrikos/io/keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

constexpr double exact_integers = 0x1p53;

/// A column of integers with one gap becomes floats in pandas and NumPy, which write 40210.0 or 4.021e+04.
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

}  // namespace

std::vector<std::string> numbers_as_keys(const Array& array, const std::function<std::string(Index)>& integer) {
  require_memory(40.0 * static_cast<double>(element_count(array.shape)), array.name);
  std::vector<double> numbers(element_count(array.shape));
  array.read_flat({0, static_cast<Index>(numbers.size())}, numbers.data());
  std::vector<std::string> keys(numbers.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const double number = numbers[k];
    if (std::abs(number) < exact_integers && number == std::floor(number)) {
      keys[k] = std::to_string(static_cast<Index>(number));
    } else if (std::abs(number) >= exact_integers && integer) {
      keys[k] = integer(static_cast<Index>(k));
      if (parse_number(keys[k]) != number)
        throw InputError(array.name + " has scaled keys past 2^53; store them as plain integers");
    } else if (!std::isnan(number)) {
      keys[k] = array.precision == Precision::f32 ? fmt::format("{}", static_cast<float>(number))
                                                  : fmt::format("{}", number);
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
