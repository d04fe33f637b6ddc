// Two strings can match only as many letters as they share, in any order. A bag records a string's letters in
// 128 bits, and a Bound turns the letters shared into the best merit that a pair can have.
#pragma once

#include <array>

#include "metrikos/strings/criterion.hpp"
#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings::search {

/// A bit, or token, says that the string has at least so many letters of one class, such as "two of e". The
/// higher a token, the more evenly it divides the list.
struct Bag {
  static constexpr int tokens = 128;
  std::uint64_t low, high;
};

/// At least this many letters of the first string have no partner in the second.
METRIKOS_FN int lacking(Bag from, Bag in) {
  return count_bits(from.low & ~in.low) + count_bits(from.high & ~in.high);
}

/// From the lowest up.
template <class Take>
void for_each_token(Bag bag, const Take& take) {
  for (; bag.low != 0; bag.low &= bag.low - 1) take(__builtin_ctzll(bag.low));
  for (; bag.high != 0; bag.high &= bag.high - 1) take(64 + __builtin_ctzll(bag.high));
}

/// Any choice of classes and tokens gives a true bound. This one is fitted to a sample, to give a tight one.
class BagMaker {
 public:
  explicit BagMaker(const StringSet& set);

  Bag bag_of(String string) const {
    Bag bag = {0, 0};
    for_each_count(string, [&](int token) {
      bag.low |= bits_[token].low;
      bag.high |= bits_[token].high;
    });
    return bag;
  }

 private:
  static constexpr int buckets = 1024, classes = 64, most_counted = 64;

  template <class Take>
  void for_each_count(String string, const Take& take) const {
    std::array<std::uint8_t, classes> counts = {};
    for (int k = 0; k < string.length; ++k) {
      const int own = class_of_[string.letters[k] % buckets], count = counts[own];
      take(count * classes + own);
      counts[own] = static_cast<std::uint8_t>(lesser(count + 1, most_counted - 1));
    }
  }

  std::array<std::uint8_t, buckets> class_of_ = {};
  std::vector<Bag> bits_;  ///< for each count and class: its bit, if it has one
};

class Bound {
 public:
  Bound(const Scoring& scoring, const Criterion& criterion);

  /// Whether the metric is one whose score the shared letters bound.
  bool exists() const { return jaro_ || counts_edits_; }
  bool counts_edits() const { return counts_edits_; }
  const Criterion& criterion() const { return criterion_; }
  /// The letters of a common prefix that can raise the score.
  int most_prefix() const { return jaro_ ? jaro_->most_prefix : 0; }

  /// No pair of these lengths has more merit, if it shares so many letters and has at most this common prefix.
  double merit(int shared, int prefix, int a_length, int b_length) const;
  /// The fewest letters that a wanted pair shares. It is above the shorter length if no pair is wanted.
  int fewest_shared(int prefix, int a_length, int b_length) const;
  bool allows_lengths(int a_length, int b_length) const {
    return merit(lesser(a_length, b_length), longest_prefix, a_length, b_length) >= 0;
  }

  /// For an edit metric: the fewest edits between strings that share so many letters.
  int edits(int shared, int a_length, int b_length) const {
    return criterion_.kind == Edit::indel ? a_length + b_length - 2 * shared
                                          : greater(a_length, b_length) - shared;
  }

 private:
  Criterion criterion_;
  bool counts_edits_;
  std::optional<JaroScorer> jaro_;
};

}  // namespace metrikos::strings::search
