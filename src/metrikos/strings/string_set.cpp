#include "metrikos/strings/string_set.hpp"

#include <fmt/format.h>

#include "metrikos/core/error.hpp"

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

void StringSet::add(std::u32string_view string) {
  if (static_cast<Index>(string.size()) > longest_string) {
    throw InputError(fmt::format("{}: the string at index {} has {} code points; the limit is {}", name_,
                                 size(), string.size(), longest_string));
  }
  for (const char32_t code : string) {
    if (code > highest_code) {
      letters_.resize(starts_.back());
      throw InputError(fmt::format("{}: the string at index {} is not Unicode", name_, size()));
    }
    letters_.push_back(code + 1);
  }
  starts_.push_back(static_cast<Index>(letters_.size()));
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

void StringSet::add_missing() {
  letters_.push_back(0);
  starts_.push_back(static_cast<Index>(letters_.size()));
}

void StringSet::add_letters(String string) {
  letters_.insert(letters_.end(), string.letters, string.letters + string.length);
  starts_.push_back(static_cast<Index>(letters_.size()));
}

Index StringSet::compact(StringSet& a, StringSet& b) {
  std::vector<Letter> numbers(256);
  Letter next = 1;
  for (StringSet* set : {&a, &b}) {
    for (Letter& letter : set->letters_) {
      if (letter >= numbers.size()) numbers.resize(letter + 1);
      if (letter != 0 && numbers[letter] == 0) numbers[letter] = next++;
      letter = numbers[letter];
    }
  }
  return next;
}

}  // namespace metrikos::strings
