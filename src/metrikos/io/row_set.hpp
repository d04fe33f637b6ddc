// Some of the rows of an array.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// A bit for each row, with prefix counts.
class RowSet {
 public:
  using Word = std::uint64_t;
  static constexpr Index word_bits = 64;

  /// Row k is in the set if bit k % 64 of word k / 64 is.
  RowSet(Index rows, std::vector<Word> words);

  /// Those words, for the rows below `rows` of which `keeps` is true.
  template <class Keeps>
  static void append_words(Index rows, const Keeps& keeps, std::vector<Word>& words) {
    for (Index row = 0; row < rows; ++row) {
      if (row % word_bits == 0) words.push_back(0);
      words.back() |= static_cast<Word>(keeps(row)) << row % word_bits;
    }
  }

  Index rows() const { return rows_; }  ///< in the set or not
  Index size() const { return counts_.back(); }
  bool has(Index row) const { return (words_[row / word_bits] >> row % word_bits & 1) != 0; }
  /// How many of the set are below this row.
  Index count_below(Index row) const;
  /// The row that has k of the set below it.
  Index row_at(Index k) const;

  RowSet operator&(const RowSet& other) const;

 private:
  Index rows_;
  std::vector<Word> words_;
  std::vector<Index> counts_;  ///< below each word, and then of all
};

/// These rows of a surveyed array, in order.
std::unique_ptr<Array> rows_in(std::shared_ptr<const RowSet> rows, std::shared_ptr<const Array> all);

}  // namespace metrikos::io
