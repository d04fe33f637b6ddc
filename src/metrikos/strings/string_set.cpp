#include "metrikos/strings/string_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/huge_pages.hpp"

namespace metrikos::strings {

constexpr char32_t highest_code = 0x10ffff;

Decoded decode_utf8(std::string_view text, Letter* letters) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto size = static_cast<Index>(text.size());
  // The six bits of a continuation byte. Any other byte gives more than 63.
  const auto tail = [&](Index k) { return k < size ? bytes[k] ^ 0x80U : 64; };
  Index k = 0, count = 0;
  Letter highest = 0;
  for (; k < size; ++count) {
    Letter code = bytes[k];
    if (code < 0x80) {
      ++k;
    } else if (code < 0xe0) {
      if (code < 0xc2 || tail(k + 1) > 63) break;
      code = (code & 31) << 6 | tail(k + 1);
      k += 2;
    } else if (code < 0xf0) {
      code = (code & 15) << 12 | tail(k + 1) << 6 | tail(k + 2);
      const bool is_surrogate = code >= 0xd800 && code < 0xe000;
      if ((tail(k + 1) | tail(k + 2)) > 63 || code < 0x800 || is_surrogate) break;
      k += 3;
    } else {
      code = (code & 15) << 18 | tail(k + 1) << 12 | tail(k + 2) << 6 | tail(k + 3);
      if ((tail(k + 1) | tail(k + 2) | tail(k + 3)) > 63 || code < 0x10000 || code > highest_code) break;
      k += 4;
    }
    letters[count] = code + 1;
    highest = greater(highest, code + 1);
  }
  return {k, count, highest};
}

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
  decoded_.resize(greater(decoded_.size(), string.size()));
  const Decoded done = decode_utf8(string, decoded_.data());
  if (done.bytes < static_cast<Index>(string.size()))
    throw InputError(
        fmt::format("{}: the string at index {} is not UTF-8 at byte {}", name_, size(), done.bytes));
  std::copy_n(decoded_.data(), done.letters, append(done.letters));
  alphabet_ = greater<Index>(alphabet_, done.highest + 1);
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
