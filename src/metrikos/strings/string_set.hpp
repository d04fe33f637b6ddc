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

struct Decoded {
  Index bytes, letters;  ///< up to the first letter that is not UTF-8, if there is one
  Letter highest;
};

/// Writes the letters of UTF-8 text, of which there are no more than its bytes.
Decoded decode_utf8(std::string_view text, Letter* letters);

class StringSet {
 public:
  /// Messages call the list `name`.
  explicit StringSet(std::string name = "the list") : name_(std::move(name)) {}

  /// Throws InputError past longest_string, or for a value that is no code point.
  void add(std::u32string_view string);
  /// Throws InputError past longest_string, or for bytes that are not UTF-8.
  void add_utf8(std::string_view string);
  /// The same as add() for units that are known to be code points, such as those of Latin-1.
  template <class Unit>
  void add_units(const Unit* units, Index count) {
    Letter* __restrict const letters = append(count);
    for (Index k = 0; k < count; ++k) letters[k] = Letter{units[k]} + 1;
    Letter highest = 256;
    for (Index k = 0; k < count && sizeof(Unit) > 1; ++k) highest = greater(highest, letters[k]);
    alphabet_ = greater<Index>(alphabet_, highest + 1);
  }
  void add_missing();
  /// Adds a string of another set, which has not been compacted.
  void add_letters(String string);

  /// Makes room for so many strings and letters in all.
  void reserve(Index strings, Index letters);

  const std::string& name() const { return name_; }
  /// A number above every letter.
  Index alphabet() const { return alphabet_; }
  Index size() const { return static_cast<Index>(starts_.size()) - 1; }
  Text text() const { return {letters_.data(), starts_.data()}; }
  const std::vector<Letter>& letters() const { return letters_; }
  const std::vector<Index>& starts() const { return starts_; }

  /// Renumbers the letters of both lists from 1 with no gaps, and returns the highest plus one.
  static Index compact(StringSet& a, StringSet& b);

  /// Renumbers the letters from 1 as they first occur. `numbers` has each old letter's new one, or 0. If
  /// `closed`, all the letters that it lacks share the next number. Returns alphabet().
  Index renumber(std::vector<Letter>& numbers, bool closed = false);

 private:
  /// Starts a string, and returns the place for its letters. Throws InputError past longest_string.
  Letter* append(Index length) {
    if (length > longest_string) refuse_length(length);
    const Index start = starts_.back();
    starts_.push_back(start + length);
    letters_.resize(start + length);
    return letters_.data() + start;
  }
  [[noreturn]] void refuse_length(Index length) const;

  Index alphabet_ = 1;
  std::string name_;
  std::vector<Letter> letters_;
  std::vector<Index> starts_ = {0};
  std::vector<Letter> decoded_;  ///< add_utf8() keeps its buffer, to allocate less
};

}  // namespace metrikos::strings
