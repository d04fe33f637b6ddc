#include "metrikos/strings/string_set.hpp"

#include <fmt/format.h>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {

void StringSet::add(std::u32string_view string) {
  if (static_cast<Index>(string.size()) > longest_string) {
    throw InputError(fmt::format("{}: the string at index {} has {} code points; the limit is {}", name_,
                                 size(), string.size(), longest_string));
  }
  for (const char32_t code : string) {
    if (code > 0x10ffff)
      throw InputError(fmt::format("{}: the string at index {} is not Unicode", name_, size()));
    letters_.push_back(code + 1);
  }
  starts_.push_back(static_cast<Index>(letters_.size()));
}

void StringSet::add_missing() {
  letters_.push_back(0);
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
