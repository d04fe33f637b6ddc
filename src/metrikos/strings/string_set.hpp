// Lists of strings as the kernels read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos::strings {

/// In code points.
constexpr Index longest_string = 100'000;

/// Stands for one code point. A missing string is the one letter 0, which matches nothing, itself included.
using Letter = std::uint32_t;

struct String {
  const Letter* letters;
  int length;
};

/// Strings end to end, in host or device memory.
struct Text {
  const Letter* letters;
  const Index* starts;

  METRIKOS_FN String operator[](Index i) const {
    return {letters + starts[i], static_cast<int>(starts[i + 1] - starts[i])};
  }
};

METRIKOS_FN bool is_missing(String string) { return string.length == 1 && string.letters[0] == 0; }

class StringSet {
 public:
  /// Messages call the list `name`.
  explicit StringSet(std::string name = "the list") : name_(std::move(name)) {}

  /// Throws InputError past longest_string, or for a value that is no code point.
  void add(std::u32string_view string);
  /// Throws InputError past longest_string, or for bytes that are not UTF-8.
  void add_utf8(std::string_view string);
  void add_missing();
  /// Adds a string of another set, which has not been compacted.
  void add_letters(String string);

  Index size() const { return static_cast<Index>(starts_.size()) - 1; }
  Text text() const { return {letters_.data(), starts_.data()}; }
  const std::vector<Letter>& letters() const { return letters_; }
  const std::vector<Index>& starts() const { return starts_; }

  /// Renumbers the letters of both lists from 1 with no gaps, and returns the highest plus one.
  static Index compact(StringSet& a, StringSet& b);

 private:
  std::string name_;
  std::vector<Letter> letters_;
  std::vector<Index> starts_ = {0};
  std::u32string decoded_;  ///< add_utf8() keeps its buffer, to allocate less
};

}  // namespace metrikos::strings
