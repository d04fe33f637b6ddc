#include "metrikos/strings/string_set.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/huge_pages.hpp"

namespace metrikos::strings {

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
  constexpr char32_t highest_code = 0x10ffff;
  if (std::any_of(string.begin(), string.end(), [](char32_t code) { return code > highest_code; }))
    throw InputError(fmt::format("{}: the string at index {} is not Unicode", name_, size()));
  add_units(string.data(), static_cast<Index>(string.size()));
}

void StringSet::add_utf8(std::string_view string) {
  decoded_.clear();
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(string.data());
  const auto count = static_cast<utf8proc_ssize_t>(string.size());
  for (utf8proc_ssize_t byte = 0; byte < count;) {
    utf8proc_int32_t code = bytes[byte];
    const utf8proc_ssize_t taken = code < 0x80 ? 1 : utf8proc_iterate(bytes + byte, count - byte, &code);
    if (taken < 0)
      throw InputError(fmt::format("{}: the string at index {} is not UTF-8 at byte {}", name_, size(), byte));
    decoded_.push_back(static_cast<char32_t>(code));
    byte += taken;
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
