#include "metrikos/strings/string_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/huge_pages.hpp"

namespace metrikos::strings {

namespace {

constexpr char32_t highest_code = 0x10ffff, not_a_code = highest_code + 1;

/// Removes the first code point from `text` and returns it. Overlong forms and surrogates give not_a_code.
char32_t take_code(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = lead < 0x80   ? 1
                           : lead < 0xc0 ? 0
                           : lead < 0xe0 ? 2
                           : lead < 0xf0 ? 3
                           : lead < 0xf8 ? 4
                                         : 0;
  if (size == 0 || size > text.size()) return not_a_code;
  char32_t code = size == 1 ? lead : lead & 0x7f >> size;
  for (std::size_t k = 1; k < size; ++k) {
    if ((text[k] & 0xc0) != 0x80) return not_a_code;
    code = code << 6 | (text[k] & 0x3f);
  }
  text.remove_prefix(size);
  constexpr char32_t lowest_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
  return code < lowest_of_size[size] || (code >= 0xd800 && code <= 0xdfff) ? not_a_code : code;
}

}  // namespace

void StringSet::refuse_length(Index length) const {
  throw InputError(fmt::format("{}: the string at index {} has {} code points; the limit is {}", name_, size(),
                               length, longest_string));
}

void StringSet::reserve(Index strings, Index letters) {
  starts_.reserve(strings + 1);
  letters_.reserve(letters);
  advise_huge_pages(letters_.data(), letters * sizeof(Letter));
}

void StringSet::add(std::u32string_view string) {
  if (std::any_of(string.begin(), string.end(), [](char32_t code) { return code > highest_code; }))
    throw InputError(fmt::format("{}: the string at index {} is not Unicode", name_, size()));
  add_units(string.data(), static_cast<Index>(string.size()));
}

void StringSet::add_utf8(std::string_view string) {
  decoded_.clear();
  for (std::string_view rest = string; !rest.empty();) {
    const std::size_t byte = string.size() - rest.size();
    decoded_.push_back(take_code(rest));
    if (decoded_.back() > highest_code)
      throw InputError(fmt::format("{}: the string at index {} is not UTF-8 at byte {}", name_, size(), byte));
  }
  add(decoded_);
}

void StringSet::add_missing() { *append(1) = 0; }

void StringSet::add_letters(String string) {
  std::copy_n(string.letters, string.length, append(string.length));
  for (int k = 0; k < string.length; ++k) alphabet_ = greater<Index>(alphabet_, string.letters[k] + 1);
}

Index StringSet::renumber(std::vector<Letter>& numbers, bool closed) {
  numbers.resize(greater(numbers.size(), static_cast<std::size_t>(alphabet_)));
  Letter next = *std::max_element(numbers.begin(), numbers.end()) + 1;
  for (Letter& letter : letters_) {
    if (letter != 0 && numbers[letter] == 0) numbers[letter] = closed ? next : next++;
    letter = numbers[letter];
  }
  return alphabet_ = next + (closed ? 1 : 0);
}

Index StringSet::compact(StringSet& a, StringSet& b) {
  std::vector<Letter> numbers;
  a.renumber(numbers);
  return b.renumber(numbers);
}

}  // namespace metrikos::strings
