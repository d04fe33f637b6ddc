// An edit distance on a CPU, for one pair of any lengths.
#pragma once

#include <algorithm>

#include "metrikos/strings/edit/formula.hpp"

namespace metrikos::strings {

/// The whole text passes two words of the pattern, and then the next two. So the table has two words for each
/// letter of the alphabet, however long the pattern is.
class EditPattern {
 public:
  EditPattern(Index alphabet, Edit kind) : alphabet_(alphabet), kind_(kind) {}

  void set(String pattern) { pattern_ = pattern; }

  double score(String text) { return edit_score<double>(kind_, distance(text), text.length, pattern_.length); }

  int distance(String text) {
    return kind_ == Edit::levenshtein ? distance_by<Edit::levenshtein>(text)
           : kind_ == Edit::indel     ? distance_by<Edit::indel>(text)
                                      : distance_by<Edit::osa>(text);
  }

 private:
  using Word = std::uint64_t;
  static constexpr int word_bits = 64, most_words = 2;

  template <Edit kind>
  int distance_by(String text) {
    String pattern = pattern_;
    if (text.length < pattern.length) std::swap(pattern, text);
    places_.resize(most_words * alphabet_);
    carries_.assign(text.length, {kind == Edit::indel ? 0U : 1U, 0, 0});
    int found = text.length;
    for (int first = 0; first < pattern.length; first += most_words * word_bits) {
      const String part = {pattern.letters + first, lesser(pattern.length - first, most_words * word_bits)};
      found += part.length > word_bits ? pass<kind, most_words>(part, text) : pass<kind, 1>(part, text);
    }
    return found;
  }

  /// What this part of the pattern adds to the distance. The words' chains of operations overlap.
  template <Edit kind, int words>
  int pass(String part, String text) {
    Word* const places = places_.data();
    for (int w = 0; w < words; ++w) {
      Word bit = 1;
      for (int k = w * word_bits; k < lesser(part.length, (w + 1) * word_bits); ++k, bit += bit)
        places[most_words * part.letters[k] + w] |= bit;
      places[w] = 0;
    }
    EditColumn<kind, Word> columns[words];
    for (auto& column : columns) column = {0, ~Word{0}};
    for (int j = 0; j < text.length; ++j) {
      Carries<unsigned>& kept = carries_[j];
      Carries<Word> carry = {kept.rise, kept.fall, kept.swap};
      const Word* const equal = places + most_words * text.letters[j];
      for (int w = 0; w < words; ++w) {
        const Carries<Word> out = columns[w].step(equal[w], carry, ~Word{0});
        carry = {out.rise >> 63, out.fall >> 63, out.swap >> 63};
      }
      kept.rise = static_cast<unsigned>(carry.rise);
      if (kind != Edit::indel) kept.fall = static_cast<unsigned>(carry.fall);
      if (kind == Edit::osa) kept.swap = static_cast<unsigned>(carry.swap);
    }
    for (int k = 0; k < part.length; ++k) std::fill_n(places + most_words * part.letters[k], most_words, 0);
    int change = 0;
    for (int w = 0; w < words; ++w) change += change_of(columns[w], part.length - w * word_bits);
    return change;
  }

  Index alphabet_;
  Edit kind_;
  String pattern_{nullptr, 0};
  std::vector<Word> places_;
  std::vector<Carries<unsigned>> carries_;
};

}  // namespace metrikos::strings
