// Jaro's matching of one column with a few short rows of one length, on one thread of a GPU.
//
// A row has a bit for each letter. A step takes one letter of the column and flags, in each row, the first
// equal letter that is inside the window and still free.
#pragma once

#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/jaro/formula.hpp"

namespace metrikos::strings {

/// `Rows` is a device::Patterns, and `Column` a device::Packed.
template <class Rows, class Column>
class JaroBits {
  using Word = typename Rows::Word;

 public:
  METRIKOS_FN JaroBits(const Rows& rows, Column column)
      : rows_(rows),
        column_(column),
        reach_(window_of(rows.length(), column.length)),
        steps_(lesser(column.length, rows.length() + reach_)) {}

  /// Flags the letters of every row that match.
  METRIKOS_FN void match(Word (&flags)[Rows::most]) const {
    METRIKOS_UNROLL
    for (Word& word : flags) word = 0;
    for_each_step([&](int slot, Word window) {
      METRIKOS_UNROLL
      for (int r = 0; r < Rows::most; ++r) {
        const Word free = rows_.places(r, slot) & window & ~flags[r];
        flags[r] |= free & (0 - free);
      }
    });
  }

  /// Counts the transpositions of `count` rows from `first`, given their flags. It matches again to learn which
  /// letters of the column matched, which needs no storage at any length. Each takes the lowest flag left.
  template <int count>
  METRIKOS_FN void transpose(int first, const Word (&flags)[count], int (&transpositions)[count]) const {
    Word taken[count], left[count], in_order[count];
    METRIKOS_UNROLL
    for (int r = 0; r < count; ++r) {
      taken[r] = in_order[r] = 0;
      left[r] = flags[r];
    }
    for_each_step([&](int slot, Word window) {
      METRIKOS_UNROLL
      for (int r = 0; r < count; ++r) {
        const Word equal = rows_.places(first + r, slot), free = equal & window & ~taken[r];
        taken[r] |= free & (0 - free);
        const Word less = left[r] - (free != 0 ? 1 : 0);
        in_order[r] |= left[r] & ~less & equal;
        left[r] &= less;
      }
    });
    METRIKOS_UNROLL
    for (int r = 0; r < count; ++r) transpositions[r] = count_bits<Word>(flags[r] & ~in_order[r]) / 2;
  }

  /// The common prefix of the column and each of `count` rows from `first`, up to `most` letters.
  template <int count>
  METRIKOS_FN void prefixes(int first, int most, int (&lengths)[count]) const {
    unsigned same[count] = {};
    column_.for_each(lesser(most, column_.length), [&](int k, Letter letter) {
      const int slot = rows_.slot_of(letter);
      METRIKOS_UNROLL
      for (int r = 0; r < count; ++r) same[r] |= static_cast<unsigned>(rows_.places(first + r, slot)) & 1U << k;
    });
    METRIKOS_UNROLL
    for (int r = 0; r < count; ++r) lengths[r] = count_bits(same[r] & ~(same[r] + 1));
  }

 private:
  template <class Step>
  METRIKOS_FN void for_each_step(const Step& step) const {
    Word window = low_bits<Word>(reach_ + 1);
    column_.for_each(steps_, [&](int k, Letter letter) {
      step(rows_.slot_of(letter), window);
      window = window << 1 | static_cast<unsigned>(k - reach_) >> 31;  // it grows while k < reach
    });
  }

  const Rows& rows_;
  Column column_;
  int reach_, steps_;
};

}  // namespace metrikos::strings
