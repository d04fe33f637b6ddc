// An edit distance on a CPU, for one pair of any lengths.
#pragma once

#include "metrikos/strings/edit/formula.hpp"

namespace metrikos::strings {

/// The whole text passes one word of the pattern, and then the next. So the table has one word for each letter
/// of the alphabet, however long the pattern is.
class EditPattern {
 public:
  EditPattern(Index alphabet, Edit kind) : alphabet_(alphabet), kind_(kind) {}

  void set(String pattern) { pattern_ = pattern; }

  double score(String text) {
    const String shorter = text.length < pattern_.length ? text : pattern_;
    const String longer = text.length < pattern_.length ? pattern_ : text;
    const int found = kind_ == Edit::levenshtein ? distance<Edit::levenshtein>(shorter, longer)
                      : kind_ == Edit::indel     ? distance<Edit::indel>(shorter, longer)
                                                 : distance<Edit::osa>(shorter, longer);
    return edit_score<double>(kind_, found, text.length, pattern_.length);
  }

 private:
  using Word = std::uint64_t;

  template <Edit kind>
  int distance(String pattern, String text) {
    places_.resize(alphabet_);
    carries_.assign(text.length, kind == Edit::indel ? 0 : 1);
    int found = text.length;
    for (int first = 0; first < pattern.length; first += 64) {
      const int count = lesser(pattern.length - first, 64);
      for (int k = 0; k < count; ++k) places_[pattern.letters[first + k]] |= Word{1} << k;
      places_[0] = 0;
      EditColumn<kind, Word> column(0, ~Word{0});
      for (int j = 0; j < text.length; ++j) {
        const Word in = carries_[j];
        const Carries<Word> out =
            column.step(places_[text.letters[j]], {in & 1, in >> 1 & 1, in >> 2}, ~Word{0});
        carries_[j] = static_cast<unsigned>(out.rise >> 63 | out.fall >> 63 << 1 | out.swap >> 63 << 2);
      }
      found += change_of(column, count);
      for (int k = 0; k < count; ++k) places_[pattern.letters[first + k]] = 0;
    }
    return found;
  }

  Index alphabet_;
  Edit kind_;
  String pattern_{nullptr, 0};
  std::vector<Word> places_;
  std::vector<unsigned> carries_;
};

}  // namespace metrikos::strings
