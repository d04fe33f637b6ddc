// Jaro's matching on a CPU against a string of any length, in time that is linear in the lengths.
#pragma once

#include <algorithm>

#include "metrikos/strings/jaro/formula.hpp"

namespace metrikos::strings {

/// Each letter's places in the pattern are a linked list. Matching takes them in order and the window only
/// moves forward, so one cursor for each letter replaces the search.
class LongPattern {
 public:
  LongPattern(Index alphabet, int most_prefix, double weight)
      : alphabet_(alphabet), most_prefix_(most_prefix), weight_(weight) {}

  void set(String pattern) {
    first_.resize(alphabet_, none);
    cursor_.resize(alphabet_);
    for (int i = 0; i < pattern_.length; ++i) first_[pattern_.letters[i]] = none;
    pattern_ = pattern;
    next_.resize(pattern.length);
    matched_.resize(pattern.length);
    flags_.assign(pattern.length / 64 + 1, 0);
    for (int i = pattern.length - 1; i >= 0; --i) {
      next_[i] = first_[pattern.letters[i]];
      first_[pattern.letters[i]] = i;
    }
  }

  double score(String text) {
    const int window = window_of(pattern_.length, text.length);
    for (int j = 0; j < text.length; ++j) cursor_[text.letters[j]] = first_[text.letters[j]];
    int matches = 0, out_of_order = 0;
    for (int j = 0; j < text.length; ++j) {
      int& place = cursor_[text.letters[j]];
      while (place < j - window) place = next_[place];
      if (place > j + window) continue;
      flags_[place / 64] |= std::uint64_t{1} << place % 64;
      matched_[matches++] = text.letters[j];
      place = next_[place];
    }
    for (int word = 0, k = 0; k < matches; ++word) {
      for (std::uint64_t& bits = flags_[word]; bits != 0; bits &= bits - 1) {
        out_of_order += pattern_.letters[64 * word + __builtin_ctzll(bits)] != matched_[k++] ? 1 : 0;
      }
    }
    return score_of(matches, out_of_order / 2, common_prefix(pattern_, text, most_prefix_), pattern_.length,
                    text.length, weight_);
  }

 private:
  static constexpr int none = std::numeric_limits<int>::max();
  Index alphabet_;
  int most_prefix_;
  double weight_;
  String pattern_{nullptr, 0};
  std::vector<int> first_, cursor_, next_;
  std::vector<Letter> matched_;
  std::vector<std::uint64_t> flags_;
};

}  // namespace metrikos::strings
